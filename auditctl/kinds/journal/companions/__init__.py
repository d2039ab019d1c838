"""The files that the runtime keeps beside a journal: claims, resolutions and publication receipts."""
