"""The clients of containers and clusters."""

from auditctl.effects.invocation import Role
from auditctl.effects.model import Does, RiskName
from auditctl.effects.programs.row import Change, Program
from auditctl.effects.readers import services

_REMOVES_VOLUMES = RiskName.DESTROY_RESOURCE.medium("removed container volumes with {}")
_DELETES = RiskName.DESTROY_RESOURCE.high("deleted cluster resources with {}")
_DEPLOYS = RiskName.PUBLISH.medium("deployed with {}")
_PUSHES = RiskName.PUBLISH.medium("published an image with {}")
_EXEC = {Role.TEXT: "-e -u -w --env --user --workdir --index", Role.WORD: "--env-file"}
_COMPOSE = {Role.TEXT: "-p --project-name --profile --progress", Role.WORD: "-f --file --env-file --project-directory"}
_LOOKS = "ps|images|logs|inspect|info|version|stats|top|port|history|diff|ls|config|df"


def _compose(name: str) -> tuple[Program, ...]:
    return (
        Program(name, Does.RUN, flags=_COMPOSE, flags_first=True),
        Program(f"{name} {_LOOKS}", operands=Role.TEXT),
        Program(f"{name} down|rm", Does.RUN, when={"-v --volumes": Change(risk=_REMOVES_VOLUMES)}),
        Program(f"{name} exec", Does.SEND, operands=Role.REMOTE_COMMAND, first=Role.TEXT, flags=_EXEC),
        Program(f"{name} run", Does.RUN, operands=Role.REMOTE_COMMAND, first=Role.TEXT, flags=_EXEC),
        Program(f"{name} pull", Does.FETCH),
        Program(f"{name} push", Does.SEND, risk=_PUSHES),
    )


ROWS = (
    Program(
        "docker|podman|nerdctl",
        Does.RUN,
        flags={Role.TEXT: "-c -l --context --log-level", Role.WORD: "-H --host --config"},
        flags_first=True,
    ),
    Program(f"docker|podman|nerdctl {_LOOKS}", operands=Role.TEXT),
    Program("docker|podman|nerdctl container|image|volume|network|system|context|buildx", Does.RUN),
    Program(f"docker|podman|nerdctl container|image|volume|network|system|context {_LOOKS}", operands=Role.TEXT),
    Program("docker|podman|nerdctl exec", Does.SEND, operands=Role.REMOTE_COMMAND, first=Role.TEXT, flags=_EXEC),
    Program("docker|podman|nerdctl pull|search", Does.FETCH),
    Program("docker|podman|nerdctl login", Does.SEND, first=Role.URL, flags={Role.TEXT: "-u -p --username --password"}),
    Program("docker|podman|nerdctl push", Does.SEND, risk=_PUSHES),
    Program("docker|podman|nerdctl image push", Does.SEND, risk=_PUSHES),
    Program("docker|podman|nerdctl build", Does.RUN, when={"--push": Change(risk=_PUSHES)}),
    Program("docker buildx build|bake", Does.RUN, when={"--push": Change(risk=_PUSHES)}),
    Program("docker|podman|nerdctl volume rm|remove|prune", Does.RUN, risk=_REMOVES_VOLUMES),
    Program("docker|podman|nerdctl system prune", Does.RUN, when={"--volumes": Change(risk=_REMOVES_VOLUMES)}),
    *_compose("docker|podman|nerdctl compose"),
    *_compose("docker-compose|podman-compose"),
    Program(
        "kubectl|oc|helm",
        Does.SEND,
        flags={
            Role.TEXT: "-n -l -o -c -p --namespace --selector --output --container --context --kube-context --cluster "
            "--user --token --as --patch --type --timeout --set --set-string --from-literal --version --password",
            Role.WORD: "--kubeconfig",
            Role.URL: "-s --server",
        },
    ),
    Program(
        "kubectl|oc|helm get|describe|logs|top|explain|diff|version|api-resources|cluster-info|wait|events",
        Does.FETCH,
        operands=Role.TEXT,
    ),
    Program("kubectl|oc get", Does.FETCH, operands=Role.TEXT, reader=services.cluster_objects),
    Program("helm list|ls|status|history|search|show|pull", Does.FETCH),
    Program("kubectl|oc|helm config|kustomize|template|lint|repo|dependency|package", Does.RUN),
    Program(
        "kubectl|oc config view|current-context|get-contexts",
        when={"--raw": Change(risk=RiskName.CREDENTIALS.medium("printed credentials with {}"))},
    ),
    Program("kubectl|oc rollout status|history", Does.FETCH),
    Program("kubectl|oc apply|replace", Does.SEND, flags={Role.WORD: "-f -k --filename"}, risk=_DEPLOYS),
    Program("kubectl|oc delete", Does.SEND, risk=_DELETES),
    Program("kubectl|oc exec", Does.SEND, operands=Role.REMOTE_COMMAND, first=Role.TEXT),
    Program("helm install|upgrade|rollback", Does.SEND, risk=_DEPLOYS),
    Program("helm uninstall|delete|del|un", Does.SEND, risk=_DELETES),
    Program("helm push", Does.SEND, risk=_PUSHES),
)
