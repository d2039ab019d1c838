"""The tools that read, search, change and pack files."""

from auditctl.effects.invocation import Role
from auditctl.effects.programs.row import Change, Program
from auditctl.effects.readers import files

_SIZES = "-n -c --lines --bytes"
_CONTEXT = "-A -B -C -m --after-context --before-context --context --max-count"
_HAS_NO_PATTERN = Change(first=None)
_IN_PLACE = Change(operands=Role.WRITTEN)
_TRANSFER = {Role.TEXT: "-t -S --target-directory --suffix"}

ROWS = (
    Program("cat|tac|rev|less|more|zcat|bat|batcat|comm|expand|unexpand|pbcopy|tsort", operands=Role.READ),
    Program("head|tail", operands=Role.READ, flags={Role.TEXT: f"{_SIZES} -s --pid --sleep-interval"}),
    Program("nl|fold|fmt|column|paste", operands=Role.READ, flags={Role.TEXT: "-b -c -d -i -n -o -v -w -s --width"}),
    Program("cut", operands=Role.READ, flags={Role.TEXT: "-b -c -d -f --bytes --characters --delimiter --fields"}),
    Program("join", operands=Role.READ, flags={Role.TEXT: "-1 -2 -a -e -j -o -t -v"}),
    Program("od|hexdump|strings", operands=Role.READ, flags={Role.TEXT: "-A -j -N -t -n -s -e"}),
    Program("xxd", operands=Role.READ, last=Role.WRITTEN, flags={Role.TEXT: "-c -g -l -s -o"}),
    Program("base64|iconv", operands=Role.READ, flags={Role.TEXT: "-w -b -f -t --wrap", Role.WRITTEN: "-o --output"}),
    Program("uniq", operands=Role.READ, last=Role.WRITTEN, flags={Role.TEXT: "-f -s -w"}),
    Program(
        "sort|shuf",
        operands=Role.READ,
        flags={Role.TEXT: "-k -t -S -T --key --field-separator --head-count", Role.WRITTEN: "-o --output"},
    ),
    Program("diff|cmp|sdiff", operands=Role.READ, flags={Role.TEXT: "-U -C -I -W -x -L --exclude --label --width"}),
    Program("wc|file|realpath|readlink|md5|md5sum|sha1sum|sha256sum|sha512sum|cksum|b2sum", operands=Role.LISTED),
    Program("shasum", operands=Role.LISTED, flags={Role.TEXT: "-a --algorithm"}),
    Program("stat", operands=Role.LISTED, flags={Role.TEXT: "-c -f -t --format --printf"}),
    Program("ls|eza|exa", operands=Role.LISTED, default=".", flags={Role.TEXT: "-I -w --ignore --hide --time-style"}),
    Program("tree", operands=Role.LISTED, default=".", flags={Role.TEXT: "-L -I -P --filelimit", Role.WRITTEN: "-o"}),
    Program("du", operands=Role.LISTED, default=".", flags={Role.TEXT: "-d -B -t --max-depth --exclude"}),
    Program("find", reader=files.find),
    Program(
        "fd|fdfind",
        operands=Role.LISTED,
        first=Role.PATTERN,
        default=".",
        flags={
            Role.TEXT: "-e -t -d -E -S -j --extension --type --max-depth --exclude --size --changed-within",
            Role.COMMAND: "-x -X --exec --exec-batch",
        },
        reader=files.fd,
    ),
    Program(
        "grep|egrep|fgrep|zgrep|ggrep",
        operands=Role.READ,
        first=Role.TEXT,
        flags={
            Role.TEXT: f"{_CONTEXT} -e -d -D --regexp --exclude --exclude-dir --label",
            Role.PATTERN: "--include",
            Role.READ: "-f --file",
        },
        when={
            "-e --regexp -f --file": _HAS_NO_PATTERN,
            "-r -R --recursive": Change(default="."),
            "-l -L -c -q --files-with-matches --count --quiet": Change(operands=Role.LISTED),
        },
    ),
    Program(
        "rg|ag|ack",
        operands=Role.READ,
        first=Role.TEXT,
        default=".",
        flags={
            Role.TEXT: f"{_CONTEXT} -e -t -T -r -j -M -d -E --regexp --type --type-not --type-add --replace --threads "
            "--max-columns --max-depth --max-filesize --encoding --sort --sortr --color --colors --engine --ignore-dir",
            Role.PATTERN: "-g --glob --iglob",
            Role.READ: "-f --file",
        },
        when={
            "-e --regexp -f --file --files": _HAS_NO_PATTERN,
            "-l -c -q --files --files-with-matches --count --quiet": Change(operands=Role.LISTED),
        },
    ),
    Program(
        "sed|gsed",
        operands=Role.READ,
        first=Role.TEXT,
        flags={Role.TEXT: "-e -l --expression", Role.JOINED: "-i --in-place", Role.READ: "-f --file"},
        when={"-e --expression -f --file": _HAS_NO_PATTERN, "-i --in-place": _IN_PLACE},
    ),
    Program(
        "awk|gawk|mawk",
        operands=Role.READ,
        first=Role.TEXT,
        flags={Role.TEXT: "-F -v -i", Role.READ: "-f"},
        when={"-f": _HAS_NO_PATTERN},
        reader=files.awk,
    ),
    Program(
        "jq|gojq",
        operands=Role.READ,
        first=Role.TEXT,
        flags={Role.PAIR: "--arg --argjson", Role.TEXT: "--indent --slurpfile --rawfile", Role.READ: "-f --from-file"},
        when={"-f --from-file": _HAS_NO_PATTERN, "--args --jsonargs": Change(operands=Role.TEXT)},
    ),
    Program("yq", operands=Role.READ, first=Role.TEXT, flags={Role.TEXT: "-o -p -I"}, when={"-i --inplace": _IN_PLACE}),
    Program("yq e|eval|ea|eval-all", operands=Role.READ, first=Role.TEXT, when={"-i --inplace": _IN_PLACE}),
    Program("tee|sponge|dos2unix|unix2dos|mkfifo", operands=Role.WRITTEN),
    Program("touch", operands=Role.WRITTEN, flags={Role.TEXT: "-d -t --date", Role.LISTED: "-r --reference"}),
    Program("mkdir", operands=Role.WRITTEN, flags={Role.TEXT: "-m --mode"}),
    Program("truncate", operands=Role.WRITTEN, flags={Role.TEXT: "-s --size", Role.LISTED: "-r --reference"}),
    Program("chown|chgrp|chattr", operands=Role.WRITTEN, first=Role.TEXT),
    Program("chmod", operands=Role.WRITTEN, flags={Role.LISTED: "--reference"}, reader=files.chmod),
    Program("cp", operands=Role.READ, flags=_TRANSFER, reader=files.transfer),
    Program("mv", operands=Role.WRITTEN, flags=_TRANSFER, reader=files.transfer),
    Program("ln", flags=_TRANSFER, reader=files.transfer),
    Program(
        "install", operands=Role.READ, flags={Role.TEXT: "-t -m -o -g --mode --owner --group"}, reader=files.install
    ),
    Program("rm", operands=Role.DELETED, when={"-r -R --recursive": Change(is_recursive=True)}),
    Program("rmdir|unlink|trash|trash-put", operands=Role.DELETED),
    Program("shred", operands=Role.DELETED, flags={Role.TEXT: "-n -s --iterations --size"}),
    Program("rimraf", operands=Role.DELETED, is_recursive=True),
    Program("dd", reader=files.dd),
    Program(
        "tar|gtar|bsdtar",
        flags={Role.TEXT: "-f -C -I -T -X --file --directory --exclude --strip-components --transform"},
        reader=files.tar,
    ),
    Program("zip", operands=Role.READ, first=Role.WRITTEN, flags={Role.TEXT: "-P -x -i --password"}),
    Program(
        "unzip", operands=Role.TEXT, first=Role.READ, flags={Role.WRITTEN: "-d", Role.TEXT: "-P"}, reader=files.unzip
    ),
    Program(
        "gzip|gunzip|bzip2|bunzip2|xz|unxz|zstd|unzstd",
        operands=Role.WRITTEN,
        flags={Role.TEXT: "-S -T", Role.WRITTEN: "-o"},
        when={"-c -l -t --stdout --list --test": Change(operands=Role.READ)},
    ),
    Program(
        "patch",
        operands=Role.READ,
        first=Role.WRITTEN,
        flags={Role.TEXT: "-p -F --strip", Role.READ: "-i --input", Role.WRITTEN: "-o", Role.FOLDER: "-d --directory"},
        reader=files.patch,
    ),
    Program("apply_patch|applypatch", operands=Role.TEXT, reader=files.apply_patch),
)
