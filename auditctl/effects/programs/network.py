"""The tools that send requests, and those that copy files between hosts."""

from auditctl.effects.invocation import Role
from auditctl.effects.model import Does
from auditctl.effects.programs.row import DRY_RUN, Change, Program
from auditctl.effects.readers import network

ROWS = (
    Program(
        "curl",
        operands=Role.URL,
        flags={
            Role.TEXT: "-A -b -C -d -e -E -F -H -m -P -Q -r -t -u -U -w -X -y -Y -z --user-agent --cookie "
            "--continue-at "
            "--data --data-ascii --data-binary --data-raw --data-urlencode --json --referer --form --form-string "
            "--header --max-time --connect-timeout --range --user --proxy-user --write-out --request --retry "
            "--retry-delay --retry-max-time --max-redirs --max-filesize --limit-rate --resolve --connect-to --pass "
            "--oauth2-bearer --aws-sigv4 --proto --proto-redir --tls-max --ciphers --interface --noproxy --url-query "
            "--output-dir --proxy-header --cert-type --key-type --speed-limit --speed-time --keepalive-time "
            "--expect100-timeout --tlsuser --tlspassword --variable --request-target --pinnedpubkey",
            Role.WORD: "-K --config --cacert --capath --cert --key --netrc-file --unix-socket",
            Role.URL: "-x --url --proxy --socks5 --socks5-hostname",
            Role.UPLOADED: "-T --upload-file",
            Role.WRITTEN: "-o -c -D --output --cookie-jar --dump-header --trace --trace-ascii --stderr",
        },
        reader=network.curl,
    ),
    Program(
        "wget",
        operands=Role.URL,
        flags={
            Role.TEXT: "-A -R -D -e -l -P -Q -t -T -U -w -X -I -n --accept --reject --level --directory-prefix --tries "
            "--timeout --user-agent --wait --header --method --post-data --body-data --user --password --http-user "
            "--http-password --proxy-user --proxy-password --referer --limit-rate --progress --domains",
            Role.READ: "-i --input-file --load-cookies",
            Role.UPLOADED: "--post-file --body-file",
            Role.WRITTEN: "-O -o -a --output-document --output-file --append-output --save-cookies",
        },
        reader=network.wget,
    ),
    Program(
        "http|https|xh",
        operands=Role.TEXT,
        flags={
            Role.TEXT: "-a -A -p --auth --auth-type --print --timeout --session --verify",
            Role.WRITTEN: "-o --output",
        },
        reader=network.httpie,
    ),
    Program(
        "ssh",
        Does.SEND,
        operands=Role.REMOTE_COMMAND,
        first=Role.URL,
        flags={Role.TEXT: "-b -c -D -E -e -L -l -m -O -o -p -R -S -W -w", Role.WORD: "-i -F", Role.URL: "-J"},
        when={"-G -V": DRY_RUN},
        reader=network.stream_to_host,
    ),
    Program(
        "sftp|ftp|telnet|ssh-copy-id|mosh",
        Does.SEND,
        first=Role.URL,
        flags={Role.TEXT: "-o -p -P", Role.WORD: "-b -i -F"},
    ),
    Program(
        "nc|ncat|netcat",
        Does.SEND,
        operands=Role.TEXT,
        first=Role.URL,
        flags={Role.TEXT: "-w -p -s -i -q -G -x -X -e -c"},
        when={"-z": Change(does=Does.FETCH), "-l --listen": Change(does=Does.RUN, first=None)},
        reader=network.stream_to_host,
    ),
    Program("scp", flags={Role.TEXT: "-c -l -o -P -S", Role.WORD: "-i -F", Role.URL: "-J"}, reader=network.remote_copy),
    Program(
        "rsync",
        flags={
            Role.TEXT: "-e -f --rsh --filter --exclude --include --chmod --chown --port --timeout --bwlimit "
            "--rsync-path",
            Role.WORD: "--exclude-from --include-from --files-from --password-file",
        },
        when={"-n": DRY_RUN},
        reader=network.remote_copy,
    ),
    Program(
        "ping|ping6|traceroute|ssh-keyscan|whois",
        Does.FETCH,
        operands=Role.URL,
        flags={Role.TEXT: "-c -i -m -p -s -t -T -w -W"},
    ),
    Program("dig|nslookup|host", Does.FETCH, operands=Role.TEXT),
)
