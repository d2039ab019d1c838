"""Knowledge that several kinds share, such as the conventions of one producer."""
