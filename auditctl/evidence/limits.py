"""The limits that hold where a format names none of its own."""

MIB = 1 << 20

FILE_BYTES = 64 * MIB
NESTING = 512
HEAD_BYTES = 2 * MIB  # read to recognise a file, before its kind's limit is known
SETTINGS_BYTES = 16 * MIB  # a key file, trust file or policy
ARCHIVE_BYTES = 512 * MIB
ARCHIVE_ENTRIES = 100_000
MEMBER_BYTES = 160 * MIB  # no kind reads a larger file
REPORT_BYTES = 512 * MIB
ARCHIVE_DEPTH = 3
SLOW_COMPRESSED_BYTES = 64 * MIB  # bzip2 and xz are too slow to read more of in the time that a refusal may take
