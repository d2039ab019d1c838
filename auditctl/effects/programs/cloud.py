"""The clients of clouds, and the tools that deploy to them."""

from auditctl.effects.invocation import Role
from auditctl.effects.model import Does, RiskName
from auditctl.effects.programs.row import DRY_RUN, Change, Program
from auditctl.effects.readers import network, services

_DESTROYS = RiskName.DESTROY_RESOURCE.high("destroyed infrastructure with {}")
_DEPLOYS = RiskName.PUBLISH.medium("deployed with {}")
_COPY = {Role.TEXT: "--exclude --include --acl --storage-class --content-type --cache-control --sse --metadata"}


def _prints_secret(names: str) -> Program:
    return Program(names, Does.FETCH, operands=Role.TEXT, risk=services.PRINTS_SECRET, reader=services.prints_secret)


ROWS = (
    Program(
        "terraform|tofu|terragrunt",
        Does.RUN,
        flags={Role.FOLDER: "-chdir", Role.TEXT: "-var -target"},
        single_dash=True,
    ),
    Program("terraform|tofu|terragrunt show|output|validate|version|graph|providers", single_dash=True),
    Program("terraform|tofu|terragrunt plan|init|get", Does.FETCH, single_dash=True),
    Program(
        "terraform|tofu|terragrunt apply",
        Does.SEND,
        single_dash=True,
        risk=_DEPLOYS,
        when={"-destroy --destroy": Change(risk=_DESTROYS)},
    ),
    Program("terraform|tofu|terragrunt destroy", Does.SEND, single_dash=True, risk=_DESTROYS),
    Program(
        "pulumi|cdk|cdktf|serverless|sls|sam|sst|wrangler|firebase|netlify|vercel|railway|kamal",
        Does.RUN,
        flags={Role.TEXT: "-s -t --stack --token"},
        when={"--prod": Change(does=Does.SEND, risk=_DEPLOYS)},
    ),
    Program(
        "pulumi|cdk|cdktf|serverless|sls|sam|sst|wrangler|firebase|netlify|vercel|railway|kamal deploy|up|publish",
        Does.SEND,
        risk=_DEPLOYS,
    ),
    Program("pulumi|cdk|cdktf|serverless|sls|sam|sst|wrangler|vercel destroy|remove|delete", Does.SEND, risk=_DESTROYS),
    Program("wrangler pages deploy", Does.SEND, risk=_DEPLOYS),
    Program("wrangler d1 delete", Does.SEND, risk=_DESTROYS),
    Program(
        "wrangler d1 execute",
        Does.SEND,
        operands=Role.TEXT,
        flags={Role.QUERY: "--command", Role.READ: "--file"},
        reader=services.sql_client,
    ),
    Program(
        "ansible-playbook",
        Does.SEND,
        flags={Role.TEXT: "-e --extra-vars"},
        risk=_DEPLOYS,
        when={"--check -C --syntax-check": DRY_RUN},
    ),
    Program(
        "aws|gcloud|az|gsutil|doctl|hcloud|eksctl|fly|flyctl|oci|bq|linode-cli",
        Does.SEND,
        flags={
            Role.TEXT: "-a -g -n -o --profile --region --zone --project --output --query --format --filter --name "
            "--app --resource-group --subscription --account --password --secret-string --value",
            Role.URL: "--endpoint-url",
        },
        reader=services.cloud_client,
    ),
    Program("aws|gcloud|az|gsutil|doctl|fly|flyctl help|version"),
    Program("aws|gcloud|az configure|config", Does.RUN, operands=Role.TEXT),
    Program(
        "aws configure export-credentials",
        Does.RUN,
        risk=RiskName.CREDENTIALS.medium("printed credentials with {}"),
        reader=services.prints_secret,
    ),
    _prints_secret("gcloud secrets versions access"),
    _prints_secret("az keyvault secret show"),
    Program(
        "aws ssm get-parameter|get-parameters|get-parameters-by-path",
        Does.FETCH,
        operands=Role.TEXT,
        when={"--with-decryption": Change(risk=services.PRINTS_SECRET)},
        reader=services.prints_secret,
    ),
    Program("op|vault|doppler", Does.RUN),
    Program(
        "op|doppler run",
        operands=Role.COMMAND,
        flags={
            Role.TEXT: "-p -c -t --project --config --token --account",
            Role.WORD: "--env-file",
            Role.SCRIPT: "--command",
        },
    ),
    Program("op plugin run", operands=Role.COMMAND),
    _prints_secret("op read"),
    _prints_secret("vault kv get"),
    _prints_secret("doppler secrets get"),
    Program("aws s3 cp|mv|sync", flags=_COPY, reader=network.remote_copy),
    Program("gcloud storage cp|mv|rsync", flags=_COPY, reader=network.remote_copy),
    Program("gsutil cp|mv|rsync", flags=_COPY, reader=network.remote_copy),
    Program(
        "heroku",
        Does.SEND,
        operands=Role.TEXT,
        when={"apps:destroy destroy pg:reset addons:destroy": Change(risk=_DESTROYS)},
    ),
    Program(
        "heroku auth:token",
        Does.RUN,
        risk=RiskName.CREDENTIALS.medium("printed a token with {}"),
        reader=services.prints_secret,
    ),
)
