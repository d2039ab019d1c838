"""What the programs of the table do. A new row gets a line here."""

import pytest

from auditctl.effects.programs.table import ROWS, find_program
from tests.effects.reading import action, effects, rows

CASES = r"""
echo rm a; pwd; true; git status; git log -3; git diff main | head -5 =>
rm --help; ./deploy --help; node --version; git push -n; make -n; kubectl apply -f a --dry-run=client =>
rm -r src --help => delete:./src
./test a => run:test
/bin/rm a => delete:./a
ls; rg x; grep -r x => read:.
cat a | grep x | sort -k 2 | tail -n 3 => read:./a
grep -A 3 -e x a --include '*.py' => read:./a
sed -n -e 1p a => read:./a
sed -i '' s/a/b/ a; sed -Ei.bak s/a/b/ b; perl -pi -e s/a/b/ c => write:./a write:./b write:./c
awk -F, -v n=1 '{print}' x=1 a => read:./a
jq --arg a b . c => read:./c
cp a b c/; cp d . ; cp -t e f => read:./a read:./b write:./c/a write:./c/b read:./d write:./d read:./f write:./e/f
cp a /tmp => read:./a write:/tmp/a@scratch
ln -s /etc/a b => write:./b
chmod +x a; chmod -x b; chown me c; mkdir -m 700 d => write:./a write:./b write:./c write:./d
rm -- -rf => delete:./-rf
dd if=a of=b bs=1 => read:./a write:./b
tar czf a.tgz src; tar -xf b.tar -C out => write:./a.tgz read:./src read:./b.tar write:./out
zip -P secret a.zip b; unzip -P secret c.zip -d d => write:./a.zip read:./b read:./c.zip write:./d
find src -name '*.py' => read:./src
find src -name '*.pyc' -delete => delete:./src/*
find src -type f -exec sed -i s/a/b/ {} + => read:./src write:./src/*
source .venv/bin/activate => read:./.venv/bin/activate
apply_patch <<'E'⏎*** Add File: a⏎*** Delete File: b⏎E => write:./a delete:./b
gofmt -l a; prettier --write b; ruff format => read:./a write:./b write:.
git show HEAD:a; git log -- b; git diff main -- c => read:./a read:./b read:./c
git add .; git -C /tmp/t commit -m x => repository commit@scratch
git commit -F notes => read:./notes commit
git merge x; git rebase --abort => commit repository
git checkout main; git checkout release/1.2; git checkout -b a.b; git checkout --theirs a.go => repository
git checkout renovate/socket.io; git checkout origin/feature/next.js => repository
git checkout a.go => discard
git checkout -- feature/a.go => discard
git checkout main -- src => discard
git restore --staged a; git reset HEAD~; git stash; git stash pop; git tag v1; git branch x => repository
git branch -a; git tag -l 'v*'; git stash list; git config user.name; git remote -v; git clean -n =>
git config user.name x => repository
git config --global user.name x => write:/home/dev/.gitconfig@home
git rm a; git rm --cached b; git mv c d => delete:./a repository write:./c write:./d
git push => push:work
git push origin HEAD a:refs/heads/b => push:work push:b
git switch x && git push => repository push
git -C /tmp/t push => push@scratch
git pull; git clone git@example.com:a/b.git => fetch fetch:example.com
gh pr view 1; gh api repos/a; gh api graphql -f query='{ a }' => fetch
gh pr create -t a -b https://example.com => send
gh api repos/a -f b=c => send
curl -sSLo a -u me:pw -H 'A: b' example.com/x => write:./a fetch:example.com
curl -I https://example.com; curl -G -d a=b https://example.com => fetch:example.com
curl -F f=@a https://example.com => read:./a send:example.com
curl "$URL" => fetch
wget -q https://example.com/a.tgz => fetch:example.com write:./a.tgz
http POST example.com/a b=c => send:example.com
ssh -p 22 -i key me@example.com rm a => send:example.com
scp a example.com:; scp example.com:b . => read:./a send:example.com fetch:example.com write:./b
rsync -a src/ out => read:./src write:./out
pip install -r a.txt; npm ci; yarn => install
python3 -m pip install 'httpx>=1' rich[x]; npm i -D @a/b@2 => install:httpx install:rich install:@a/b
pip install git+https://me:pw@example.com/a => install
go get a.io/b@v1; cargo install c --version 1; brew install d => install:a.io/b install:c install:d
go test -run X ./...; cargo +nightly test; npm t => test:go test:cargo test:npm
python -m pytest; uv run --with a pytest; poetry run pytest; .venv/bin/pytest => test:pytest
npx -y jest@29; pnpm vitest run; mise exec node@20 -- mocha => test:jest test:vitest test:mocha
make -j 4 test-unit V=1; npm run test:e2e; just test; mise run test => test:make test:npm test:just test:mise
./gradlew :app:test; python manage.py test; yarn test => test:gradlew test:manage.py test:yarn
make lint test => run:make test:make
python a.py; bash a.sh; node -e 1; python - <<E⏎1⏎E => run:python run:bash run:node
docker ps; docker compose logs -f =>
docker exec db rm a; kubectl exec pod -- rm a => send
kubectl -n a get pods; aws s3 ls; gcloud compute instances list; terraform plan => fetch
aws s3 cp a s3://b/ => read:./a send
psql -h db.example.com -c 'select 1' => fetch:db.example.com
mysql -psecret -e 'update a set b = 1'; redis-cli -a secret set a b => send
sqlite3 a.db .tables; sqlite3 b.db 'insert into a values (1)' => read:./a.db write:./b.db
"""


@pytest.mark.parametrize(("command", "expected"), rows(CASES))
def test_effects(command, expected):
    assert effects(command) == expected


@pytest.mark.parametrize(
    "command",
    [
        "curl -u me:{0} --oauth2-bearer {0} -d {0} --pass {0} https://me:{0}@example.com",
        "wget --password {0} example.com",
        "sshpass -p {0} scp a example.com:",
        "mysql -p{0}; redis-cli -a {0} ping; psql postgres://me:{0}@db/a; mongosh -p {0}",
        "zip -P {0} a b; unzip -P {0} a; twine upload -p {0} a; docker login -p {0}; cargo publish --token {0}",
        "git commit -m {0}; git config a.b {0}; grep {0} a; sed s/a/{0}/ a; some-tool {0}; TOKEN={0} make",
    ],
)
def test_a_password_is_never_a_target(command):
    read = action(command.format("MadeUp42"))
    assert "MadeUp42" not in repr((read.effects, read.risks, read.programs, [one.host for one in read.addresses]))


def test_each_program_has_a_row_of_its_own_and_no_name_has_two():
    names = [name for row in ROWS if " " not in row.names for name in row.names.split("|")]
    assert len(names) == len(set(names))
    for row in ROWS:
        for name in row.names.split()[0].split("|"):
            assert " " not in find_program(name).row.names
