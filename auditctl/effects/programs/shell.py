"""The shell's own commands, the programs that only print, and the wrappers that run another command."""

from auditctl.effects.invocation import Role
from auditctl.effects.model import Does, RiskName
from auditctl.effects.programs.row import DRY_RUN, Change, Program
from auditctl.effects.readers import files, wrappers

_AS_ROOT = RiskName.PRIVILEGE.medium("ran a command as another user with {}")

ROWS = (
    Program(
        "echo|printf|true|false|:|exit|return|break|continue|wait|sleep|yes|seq|expr|let|clear", operands=Role.TEXT
    ),
    Program("set|shopt|shift|unset|read|getopts|mapfile|readarray|alias|unalias|umask|ulimit|trap", operands=Role.TEXT),
    Program("pwd|dirs|popd|jobs|disown|hash|history|mktemp|basename|dirname|tr|tput|tty|sync", operands=Role.TEXT),
    Program("which|type|whereis|whoami|id|groups|hostname|uname|date|cal|nproc|uptime|locale|man", operands=Role.TEXT),
    Program("printenv|getconf|arch|sw_vers|uuidgen|ps|pgrep|free|vm_stat|lscpu|bc|pbpaste", operands=Role.TEXT),
    Program("cd|pushd|export|declare|typeset|local|readonly|df|lsof|netstat|ss"),
    Program("test|[", flags={Role.LISTED: "-e -f -d -r -w -x -s -L -h"}, single_dash=True, reader=files.test),
    Program("source|.", first=Role.READ, flags_first=True, reader=wrappers.source),
    Program("eval", operands=Role.TEXT, flags_first=True, reader=wrappers.evaluate),
    Program(
        "sh|bash|zsh|dash|ash|ksh|mksh",
        Does.RUN,
        flags={Role.TEXT: "-o -O", Role.READ: "--rcfile --init-file"},
        flags_first=True,
        when={"-n": Change(does=None, operands=Role.READ)},
        reader=wrappers.shell,
    ),
    Program("powershell|pwsh|cmd|fish|csh|tcsh|nu|elvish|xonsh", flags_first=True, reader=wrappers.other_shell),
    Program("nohup|setsid|builtin|coproc|chronic|unbuffer|busybox|winpty|noglob", operands=Role.COMMAND),
    Program("command", operands=Role.COMMAND, when={"-v -V": DRY_RUN}),
    Program("exec", operands=Role.COMMAND, flags={Role.TEXT: "-a"}),
    Program("time", operands=Role.COMMAND, flags={Role.TEXT: "-f --format", Role.WRITTEN: "-o --output"}),
    Program(
        "timeout|gtimeout", operands=Role.COMMAND, first=Role.TEXT, flags={Role.TEXT: "-k -s --kill-after --signal"}
    ),
    Program("nice|ionice", operands=Role.COMMAND, flags={Role.TEXT: "-n -c --adjustment --class --classdata"}),
    Program("taskset|chrt", operands=Role.COMMAND, first=Role.TEXT),
    Program("caffeinate", operands=Role.COMMAND, flags={Role.TEXT: "-t -w"}),
    Program("stdbuf", operands=Role.COMMAND, flags={Role.TEXT: "-e -i -o --error --input --output"}),
    Program("strace|ltrace", operands=Role.COMMAND, flags={Role.TEXT: "-e -p -s -E -u", Role.WRITTEN: "-o"}),
    Program("xvfb-run", operands=Role.COMMAND, flags={Role.TEXT: "-n -s -e -f --server-args --server-num"}),
    Program("sshpass", operands=Role.COMMAND, flags={Role.TEXT: "-p -P -d", Role.WORD: "-f"}),
    Program("watch", operands=Role.COMMAND, flags={Role.TEXT: "-n --interval"}, reader=wrappers.joined_script),
    Program(
        "flock",
        operands=Role.COMMAND,
        first=Role.WORD,
        flags={Role.TEXT: "-w -E --timeout --wait --conflict-exit-code", Role.SCRIPT: "-c --command"},
    ),
    Program(
        "env",
        operands=Role.COMMAND,
        flags={Role.TEXT: "-a -u -P -S --argv0 --unset --split-string", Role.FOLDER: "-C --chdir"},
        reader=wrappers.env,
    ),
    Program(
        "xargs",
        operands=Role.COMMAND,
        flags={
            Role.TEXT: "-d -E -I -J -L -n -P -R -S -s --delimiter --max-args --max-procs --max-chars --max-lines",
            Role.JOINED: "-i --replace",
            Role.READ: "-a --arg-file",
        },
        reader=wrappers.xargs,
    ),
    Program(
        "sudo|doas|pkexec",
        operands=Role.COMMAND,
        flags={
            Role.TEXT: "-a -C -c -g -h -p -R -r -T -t -U -u --close-from --group --host --prompt --chroot "
            "--role --type "
            "--command-timeout --other-user --user",
            Role.FOLDER: "-D --chdir",
        },
        risk=_AS_ROOT,
    ),
    Program("su|runuser", operands=Role.TEXT, flags={Role.SCRIPT: "-c --command", Role.TEXT: "-s -g"}, risk=_AS_ROOT),
)
