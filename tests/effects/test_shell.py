"""The shell's grammar decides which commands there are, in which folder, and with which words."""

import pytest

from tests.effects.reading import action, effects, rows

CASES = r"""
cd src && rm a 2>&1 | tail; rm b => delete:./src/a delete:./src/b
cd src | cat; rm a => delete:./a
cd src & rm a => delete:./a
(cd /tmp && touch a); touch b => write:/tmp/a@scratch write:./b
{ cd src; touch a; } > log; touch b => write:./src/a write:./log write:./src/b
pushd src; touch a; popd; touch b => write:./src/a write:./b
cd /tmp; cd -; touch a => write:./a
cd; touch a => write:/home/dev/a@home
cd "$D" && touch a => write@unknown
cd src || exit 1; touch a => write:./src/a
cd src || cd lib; touch a => write@unknown
if [ -n "$X" ]; then cd /tmp; fi; rm a => delete@unknown
if true; then d=a; else d=a; fi; rm $d => delete:./a
[ -z "$D" ] && D=/tmp/x; rm "$D" => delete@unknown
[ -d src ] && cd src && rm a => read:./src delete:./src/a
case $X in a) d=1;; *) d=2;; esac; rm $d => delete@unknown
d=/tmp/a; while true; do rm $d; d=$(next); done => delete:/tmp/a@scratch run:next delete@unknown
f=a; while IFS= read -r f; do rm "$f"; done < list => delete@unknown read:./list
d=src; e=$d/lib; rm "${e}/a" $d/$d.txt => delete:./src/lib/a delete:./src/src.txt
d=src; rm '$d' \$d => delete:./$d
F="a b"; rm $F "$F" => delete:./a delete:./b delete:./a b
A=(a "b c"); A+=(d); rm "${A[@]}" => delete:./a delete:./b c delete:./d
export D=src; rm $D/a => delete:./src/a
D=src rm "$D" => delete@unknown
D=src; bash -c 'rm $D' => delete@unknown
export D=src; bash -c 'rm $D' => delete:./src
D=src; bash -c "rm $D" => delete:./src
sh -c 'rm "$1"' sh a => delete:./a
rm "${D:-/tmp/x}" => delete@unknown
rm "${TMPDIR:-/tmp}/x" /tmp/log.$$ => delete:$TMPDIR/x@scratch delete:/tmp/log.*@scratch
rm $TMPDIR/../x => delete@unknown
d=$(mktemp -d); cd "$d"; touch a => write:$TMPDIR/tmp.XXXXXX/a@scratch
d=`mktemp`; rm $d => delete:$TMPDIR/tmp.XXXXXX@scratch
d=$PWD; cd /tmp; rm $d/a "$(pwd)/b" => delete:./a delete:/tmp/b@scratch
rm $HOME/a ~/app/b ../c => delete:/home/dev/a@home delete:./b delete:/home/dev/c@home
HOME=/tmp/h; touch ~/a => write:/tmp/h/a@scratch
rm src/$X => delete@unknown
for f in a b; do rm $f.txt; done => delete:./a.txt delete:./b.txt
for f in *.txt; do rm "$f"; done => delete:./*.txt
for f in $(ls); do rm "$f"; done => read:. delete@unknown
for i in {1..3000}; do pytest; done => test:pytest
for ((i=0; i<3; i++)); do rm f$i; done => delete@unknown
rm a{1,2} 'b{1,2}' c{1..2} => delete:./a1 delete:./a2 delete:./b{1,2} delete:./c1 delete:./c2
cp .env{,.bak} => read:./.env write:./.env.bak
clean() { rm "$1"; }; clean a; clean b => delete:./a delete:./b
clean() { rm a; } => delete:./a
trap 'rm "$d"' EXIT; d=/tmp/x => delete:/tmp/x@scratch
trap 'rm a' EXIT; touch b => delete:./a write:./b
G=git; $G commit => commit
rm $(cat list) > log => delete@unknown read:./list write:./log
sort < a > b 2> /dev/null 2>&1 => read:./a write:./b
> a => write:./a
rm > log a => delete:./a write:./log
diff <(cat a) b => read:./b read:./a
cat > a <<< text => write:./a
cat <<A > a; touch b⏎rm x⏎A⏎touch c => write:./a write:./b write:./c
cat <<A <<-'B' | tee a⏎$(rm x)⏎A⏎	$(rm y)⏎	B => delete:./x write:./a
echo "<<A"; echo $((1<<2))⏎rm a⏎A => delete:./a run:A
bash -c "cat <<A > a⏎rm x⏎A" => write:./a
echo hi > /dev/tcp/example.com/80 => send:example.com
[[ -f a && $(rm b) == c ]] => delete:./b read:./a
echo ${x:-$(rm a)} $((1 + $(rm b))) => delete:./a delete:./b
! rm a => delete:./a
time (rm a) => delete:./a
ls | xargs rm => read:. delete@unknown
xargs -I{} cp {} out/ < list => read@unknown write:./out/* read:./list
sudo -u root env -C src A=1 timeout 5 nice -n 1 rm a => delete:./src/a
flock /tmp/lock -c 'rm a' => delete:./a
watch -n 1 'rm a' => delete:./a
rm a; eval "$x" => delete:./a run
"""


@pytest.mark.parametrize(("command", "expected"), rows(CASES))
def test_effects(command, expected):
    assert effects(command) == expected


@pytest.mark.parametrize(
    "command",
    [
        "echo {1..99999999}",
        "echo " + "{a,b}" * 40,
        "echo " + "{a," * 600 + "}" * 600,
        "a=xx; " + "a=$a$a; " * 60 + "echo $a",
        "".join(f"for {name} in {{1..50}}; do " for name in "abcd") + "rm $a$b$c$d" + "; done" * 4,
        "f() { f | f & }; f",
        "while a; do " * 200 + "x=1" + "; done" * 200,
        "(" * 3000 + "ls" + " )" * 3000,
        "ls && " * 100_000 + "ls",
        "git $verb",
    ],
    ids=lambda command: command[:30],
)
def test_what_has_no_bound_cannot_be_read(command):
    read = action(command)
    assert read.obstacle
    assert ("run", None, None) in read.effects


def test_paths_of_a_run_on_windows():
    command = r"rm /c/Users/Kim/shop/a 'C:\USERS\kim\Shop\b' ~/c /c/Users/kim/AppData/Local/Temp/d"
    assert effects(command, directory="c:\\Users\\kim\\shop").split() == [
        *("delete:./a", "delete:./b", "delete:C:/Users/kim/c@home"),
        "delete:C:/Users/kim/AppData/Local/Temp/d@scratch",
    ]


def test_paths_of_a_run_that_records_no_directory():
    assert effects("d=$PWD; cd src; rm a $d/b ../../c ~/d", directory=None).split() == [
        *("delete:./src/a", "delete:./b", "delete:../c@outside", "delete:~/d@home")
    ]
