"""No command prints a secret, in any format."""

import pytest
from support import acme
from support.server import Response

MARK = "S3CRETvalue"
PINS = "acme==2.0\nkernels==0.3\n"


def outputs(project):
    results = [project.review(form=form) for form in ("text", "markdown", "json", "sarif")]
    results += [project.run("pins", "--repo", project.repository.path, "--format", form) for form in ("text", "json")]
    assert results[2].json and results[3].json and results[5].json
    return "".join(result.out + result.err for result in results)


@pytest.mark.parametrize(
    "line",
    [
        f"--extra-index-url http://bot:ab/{MARK}@HOST/simple",
        f"--extra-index-url http://bot:{MARK}#ab@HOST/simple",
        f"--extra-index-url http://bot:{MARK}@HOST/down",
        f"--extra-index-url http://HOST/{MARK}/down/simple",
        f"--extra-indexurl=http://bot:{MARK}@HOST/simple",
        f"torch @@ http://bot:{MARK}@HOST/torch.whl",
        f"torch == http://bot:{MARK}@HOST/torch.whl",
        f"torch @ http://HOST/torch-2.0-py3-none-any.whl?token={MARK}",
        f"torch @ git+http://bot:a/{MARK}@HOST/torch.git@v2",
        f"-r http://bot:{MARK}?a@HOST/requirements.txt",
        f"--extra-index-url http://bot:{MARK}{'x' * 400}@HOST/simple --no-such-option",
    ],
)
def test_a_secret_in_a_repository(wheel_project, python_index, line):
    acme.add_releases(python_index)
    python_index.add("kernels", "0.3", acme.extension("kernels", "old"))
    python_index.server.handler = lambda request: (
        Response(401) if "down" in request.path else python_index.handle(request)
    )
    wheel_project.change("acme==1.0\n", line.replace("HOST", python_index.server.host) + "\n" + PINS)
    text = outputs(wheel_project)
    assert "acme" in text
    assert MARK not in text


@pytest.mark.parametrize(
    "step",
    [
        f"RUN pip install --index-url 'http://bot:a/{MARK}@HOST/simple' torch==2.0",
        f"ENV PIP_EXTRA_INDEX_URL=http://bot:{MARK}#a@HOST/simple\nRUN pip install torch==2.0",
        f"ARG PASSWORD={MARK}\nRUN pip install -i http://bot:${{PASSWORD}}@HOST/simple torch==2.0",
        f"RUN curl -u bot:{MARK} http://HOST/install-torch-2.0.sh | sh && pip install torch==$(cat /version)",
        f"RUN HF_TOKEN={MARK} pip install $(curl 'http://HOST/torch==2.0?token={MARK}')",
    ],
)
def test_a_secret_in_a_dockerfile(wheel_project, python_index, step):
    wheel_project.settings["sources"]["images"] = {"docker.io": python_index.server.url}
    start = "FROM python:3.12\nRUN pip install torch==1.0\n"
    wheel_project.change({"Dockerfile": start}, {"Dockerfile": start + step.replace("HOST", python_index.server.host)})
    text = outputs(wheel_project)
    assert "torch" in text
    assert MARK not in text


def test_a_patch_beside_variables_and_git_refs_still_applies(wheel_project, python_index):
    acme.add_releases(python_index)
    python_index.add("kernels", "0.3", acme.extension("kernels", "old"))
    notes = "# git+https://git.example:8443/x.git@v1\n# https://bot:${TOKEN}@index.example/simple\n"
    wheel_project.change(notes + PINS.replace("2.0", "1.0"), notes + PINS)
    patch = wheel_project.review().json["plan"]["patch"]
    assert "${TOKEN}@" in patch and ".git@v1" in patch
    (wheel_project.abibot.home / "plan.patch").write_text(patch)
    wheel_project.repository.git("apply", str(wheel_project.abibot.home / "plan.patch"))


def test_the_operators_secrets(wheel_project, python_index):
    python_index.server.handler = lambda _: Response(401)
    wheel_project.settings["sources"]["python"] = [f"{python_index.server.url}/{MARK}/acme"]
    wheel_project.env = {"DEPLOY_TOKEN": "an0ther-secret"}
    wheel_project.change("acme==1.0\n", f"{PINS}torch=={MARK}-an0ther-secret\n")
    text = outputs(wheel_project)
    assert "(secret)-(secret)" in text
    assert MARK not in text and "an0ther" not in text


@pytest.mark.parametrize("password", [MARK, f"ab/{MARK}", f"{MARK}#ab"])
def test_a_password_in_an_argument_or_the_configuration(abibot, refusing_url, password):
    url = refusing_url.replace("://", f"://bot:{password}@")
    refused = abibot("wheel", "acme", "--config", abibot.config({"sources": {"python": [url]}}))
    assert "must not hold a user or password" in refused.err
    for result in refused, abibot("wheel", f"{url}/a-1-py3-none-any.whl", "--offline"), abibot("pins", url):
        assert result.status != 0
        assert MARK not in result.out + result.err
