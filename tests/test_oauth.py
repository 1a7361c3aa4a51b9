"""`serve --http --public-url`: codes, grants and their tokens."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import make_vault, run
from hosting import Caller, hosted
from mcp.server.auth.provider import AuthorizationParams
from signing_in import CALLBACK, CHALLENGE, PUBLIC, Assistant, answer_in, error_of, public

from vault_librarian.errors import InputError
from vault_librarian.model.secrets import find_secrets
from vault_librarian.server import grants, tokens
from vault_librarian.server.oauth.provider import Provider
from vault_librarian.server.oauth.registration import Client
from vault_librarian.server.oauth.urls import PublicUrl

DEAD = (400, "invalid_grant")


@pytest.fixture
def assistant():
    with public() as web:
        yield Assistant(web)


def test_a_client_discovers_signs_in_refreshes_and_calls(assistant, token, vault, scratch_home):
    web, config = assistant.web, scratch_home / "librarian/config"
    before = (config / "tokens.json").read_bytes()
    path = "/.well-known/oauth-protected-resource/mcp"
    assert f'resource_metadata="{PUBLIC}{path}"' in web.post("/mcp").headers["www-authenticate"]
    resource = web.get(path).json()
    assert (resource["resource"], resource["authorization_servers"]) == (f"{PUBLIC}/mcp", [PUBLIC])
    server = web.get("/.well-known/oauth-authorization-server").json()
    assert (server["issuer"], server["token_endpoint"]) == (PUBLIC, f"{PUBLIC}/token")
    assert server["code_challenge_methods_supported"] == ["S256"]

    allowed = assistant.consent(f" {token}\n")
    answer = answer_in(allowed)
    assert allowed.headers["location"].startswith(f"{CALLBACK}?")
    assert (answer["state"], answer["iss"]) == ("a&b=é", PUBLIC)
    first = assistant.exchange(answer["code"]).json()
    second = assistant.refresh(first).json()
    assistant.caller(second).call("remember", {"Host": "memory.example.org"}, text="Oil the gate.")
    assert "Oil the gate." in vault.context()
    assert Caller(web.base_url.port, token).post().status == 200

    issued = [one[kind] for one in (first, second) for kind in ("access_token", "refresh_token")]
    stored = "".join(file.read_text() for file in config.iterdir())
    assert len(set(issued)) == 4
    assert all(list(find_secrets(secret)) for secret in issued)  # so a note cannot leak one
    for secret in (*issued, token, answer["code"], assistant.identity["client_secret"]):
        assert secret[4:20] not in stored
        assert secret[-20:] not in stored
    assert sys.platform == "win32" or (config / "grants.json").stat().st_mode & 0o777 == 0o600
    assert (config / "tokens.json").read_bytes() == before


def test_a_code_works_once_for_its_client_verifier_redirect_and_resource(assistant, token):
    code, stranger = assistant.code(token), Assistant(assistant.web)
    assert error_of(stranger.exchange(code)) == DEAD
    for wrong, error in [
        ({"code_verifier": "w" * 50}, DEAD),
        ({"code_verifier": None}, (400, "invalid_request")),
        ({"redirect_uri": f"{CALLBACK}/other"}, (400, "invalid_request")),
        ({"resource": "https://other.example.org/mcp"}, (400, "invalid_target")),
        ({"resource": [f"{PUBLIC}/other", f"{PUBLIC}/mcp"]}, (400, "invalid_target")),
        ({"client_secret": "é"}, (401, "invalid_client")),
        ({"client_secret": None}, (401, "invalid_client")),
        ({"client_id": "é"}, (401, "invalid_client")),
    ]:
        assert error_of(assistant.exchange(code, **wrong)) == error
    issued = assistant.exchange(code, resource="HTTPS://memory.example.org:443/mcp/").json()
    assert assistant.gets_in(issued)

    assert error_of(assistant.exchange(code, code_verifier="w" * 50)) == DEAD
    assert assistant.gets_in(issued)  # seeing a code is not enough to end its grant
    assert error_of(assistant.exchange(code)) == DEAD
    assert not assistant.gets_in(issued)
    assert error_of(assistant.refresh(issued)) == DEAD


def test_one_secret_cannot_stand_for_another(assistant, token):
    issued, code = assistant.sign_in(token), assistant.code(token)
    for secret in (issued["refresh_token"], code, *grants.load()):
        assert not assistant.gets_in({"access_token": secret})
    for secret in (issued["access_token"], token, code):
        assert error_of(assistant.refresh({"refresh_token": secret})) == DEAD
    for secret in (issued["access_token"], issued["refresh_token"], code):
        assert assistant.consent(secret).status_code == 403
    assert error_of(Assistant(assistant.web).refresh(issued)) == DEAD
    assert error_of(assistant.refresh(issued, resource=PUBLIC + "/b")) == (400, "invalid_target")
    assert assistant.refresh(issued, resource=None).status_code == 200


def test_a_refresh_token_works_once_and_a_race_signs_nobody_out(assistant, token):
    first = assistant.sign_in(token)
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(assistant.refresh, [first] * 6))
    assert sorted(map(error_of, replies)) == [(200, None), *[DEAD] * 5]
    [second] = [reply.json() for reply in replies if reply.is_success]
    assert assistant.gets_in(first)
    third = assistant.refresh(second).json()
    assert [assistant.gets_in(one) for one in (first, second, third)] == [False, True, True]

    assert error_of(assistant.refresh(first)) == DEAD  # too old for a race
    assert not assistant.gets_in(third)
    assert error_of(assistant.refresh(third)) == DEAD


def test_grants_survive_a_restart_and_age(token, monkeypatch):
    with public() as web:
        assistant = Assistant(web)
        kept, stolen, idle = (assistant.sign_in(token) for _ in range(3))
        monkeypatch.setenv("LIBRARIAN_NOW", "2027-01-06T17:00:00+00:00")
        thiefs = assistant.refresh(stolen).json()
    with public() as assistant.web:
        assert assistant.gets_in(kept)
        assert assistant.gets_in(thiefs)
        assert error_of(assistant.refresh(stolen)) == DEAD
        assert not assistant.gets_in(thiefs)
        kept = assistant.refresh(kept).json()
    monkeypatch.setenv("LIBRARIAN_NOW", "2027-04-06T12:00:00+00:00")  # 90 days after the first
    with public() as assistant.web:
        assert not assistant.gets_in(kept)
        assert assistant.gets_in(assistant.refresh(kept).json())
        assert error_of(assistant.refresh(idle)) == DEAD
        assert assistant.gets_in(assistant.sign_in(token))  # it need not register again


def test_a_grant_is_for_one_address_and_oauth_is_off_without_one(token):
    with public() as web:
        assistant = Assistant(web)
        issued = assistant.sign_in(token)
    with public(url="https://moved.example.org") as assistant.web:
        assert not assistant.gets_in(issued)
        assert error_of(assistant.refresh(issued, resource=None)) == DEAD
    with hosted() as port:
        refusal = Caller(port, issued["access_token"]).post()
        assert refusal.status == 401
        assert "resource_metadata" not in refusal.headers["www-authenticate"]
        with type(web)(base_url=f"http://127.0.0.1:{port}", trust_env=False) as plain:
            for path in ("register", "authorize", "token", "consent"):
                assert plain.post(path).status_code == 404


def test_a_grant_is_listed_and_ends_alone_or_with_its_token(assistant, token, vault):
    first, second, third = (assistant.sign_in(token) for _ in range(3))
    listed = run("token", "list").splitlines()
    assert [line.split()[0] for line in listed] == [
        "phone",
        *(f"phone/assistant.example{end}" for end in ("", "-2", "-3")),
    ]
    as_json = json.loads(run("token", "list", "--format", "json"))
    assert (as_json["tokens"][0]["name"], as_json["grants"][0]["client"]) == ("phone", "Assistant")

    run("token", "revoke", "phone/assistant.example")
    assert "No grant" in run("token", "revoke", "phone/assistant.example", fails=True)
    Assistant(assistant.web).post("/revoke", token=second["refresh_token"])  # not its own
    assistant.post("/revoke", token=token)
    assert [assistant.gets_in(one) for one in (first, second, third)] == [False, True, True]
    assistant.post("/revoke", token=second["access_token"])
    assert [assistant.gets_in(one) for one in (second, third)] == [False, True]

    code = assistant.code(token)
    run("token", "revoke", "phone")
    tokens.add("phone", str(vault.root), read_only=False)  # a namesake inherits nothing
    assert not assistant.gets_in(third)
    assert [error_of(assistant.refresh(one)) for one in (first, second, third)] == [DEAD] * 3
    assert error_of(assistant.exchange(code)) == DEAD
    assert assistant.consent(token).status_code == 403
    assert grants.listing().grants == []


@pytest.mark.parametrize("arguments", [[], ["--read-only"]])
def test_a_grant_has_its_tokens_vault_and_rights(arguments, token, vault, tmp_path):
    other = make_vault(tmp_path / "other")
    vault.librarian.remember("The first vault's.")
    other.librarian.remember("Fit the gauge.", "task")
    other.librarian.close()
    reader = tokens.add("reader", str(other.root), read_only=not arguments).token
    before = vault.snapshot(), other.snapshot()
    with public(*arguments) as web:
        assistant = Assistant(web, scope="write admin")
        code = answer_in(assistant.consent(reader, assistant.authorize(scope="write")))["code"]
        issued = assistant.refresh(assistant.exchange(code).json(), scope="write").json()
        caller = assistant.caller(issued)
        assert "read-only" in caller.call("remember", text="New.")
        assert "read-only" in caller.call("finish_task", task="gauge")
        assert "read-only" in caller.call("write_note", note="Note", text="New.")
        assert "Fit the gauge." in (context := caller.call("load_context"))
        assert "first vault" not in context
    assert (vault.snapshot(), other.snapshot()) == before


def test_a_client_may_have_no_secret_or_send_it_either_way(assistant, token):
    open_client = Assistant(assistant.web, token_endpoint_auth_method="none")
    assert open_client.identity["client_secret"] is None
    assert open_client.gets_in(open_client.sign_in(token))
    code, (client_id, secret) = assistant.code(token), assistant.identity.values()
    bare = {"client_id": None, "client_secret": None}
    assert assistant.exchange(code, auth=(client_id, "wrong"), **bare).status_code == 401
    assert assistant.exchange(code, auth=(client_id, secret), **bare).status_code == 200


def test_a_damaged_file_lets_nobody_in_and_only_its_own_content_is_lost(token, scratch_home):
    config = scratch_home / "librarian/config"
    with public() as web:
        assistant = Assistant(web)
        issued, whole = assistant.sign_in(token), (config / "tokens.json").read_bytes()
        (config / "tokens.json").write_text("damaged")
        assert not assistant.gets_in(issued)
        assert error_of(assistant.refresh(issued)) == (503, "temporarily_unavailable")
        (config / "tokens.json").write_bytes(whole)
        assert assistant.gets_in(assistant.refresh(issued).json())
        for damage in ("damaged", '{"a": 1, "b": {"name": 2}}'):
            (config / "grants.json").write_text(damage)
            assert not assistant.gets_in(issued)
            assert assistant.gets_in(assistant.sign_in(token))


def test_a_token_with_too_many_grants_loses_its_idlest_and_no_other_token_any(
    token, vault, monkeypatch
):
    def add(secret):
        return grants.add(grants.Grant(tokens.digest(secret), "host", "id", "Name", PUBLIC, []))

    monkeypatch.setattr(grants, "MAX_PER_TOKEN", 2)
    others = add(tokens.add("other", str(vault.root), read_only=False).token)
    used, idle = add(token), add(token)
    monkeypatch.setenv("LIBRARIAN_NOW", "2027-01-06T11:00:00+00:00")
    used, new = grants.refresh(used.refresh_token), add(token)
    standing = [bool(grants.find(one.access_token)) for one in (others, used, idle, new)]
    assert standing == [True, True, False, True]


@pytest.mark.anyio
async def test_a_sign_in_and_a_code_expire(token, monkeypatch):
    provider, now = Provider(PublicUrl.parse(PUBLIC)), time.time()
    client = Client(client_id="a", client_name="A")
    asked = {"state": None, "scopes": [], "redirect_uri_provided_explicitly": True}
    params = AuthorizationParams(**asked, code_challenge=CHALLENGE, redirect_uri=CALLBACK)

    async def started(minutes_ago):
        monkeypatch.setattr(time, "time", lambda: now - 60 * minutes_ago)
        return provider.sign_in_of((await provider.authorize(client, params)).split("ticket=")[1])

    assert await started(31) is None
    old = provider.new_code(await started(6), token)
    assert (await provider.load_authorization_code(client, old)).expires_at < now
    provider.new_code(await started(0), token)
    assert await provider.load_authorization_code(client, old) is None


def test_the_public_url_is_an_https_host():
    for typed in (PUBLIC, f"{PUBLIC}/", f"{PUBLIC}/mcp", "HTTPS://Memory.example.org:443/mcp/"):
        assert PublicUrl.parse(typed).resource == f"{PUBLIC}/mcp"
    assert PublicUrl.parse("http://[::1]:8765").resource == "http://[::1]:8765/mcp"
    for typed in ("", "a.example", "http://a.example", f"{PUBLIC}/b", "https://me:pw@a.example"):
        with pytest.raises(InputError):
            PublicUrl.parse(typed)
    assert "need --http" in run("serve", "--public-url", PUBLIC, fails=True)
