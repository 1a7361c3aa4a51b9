"""What anyone can reach when OAuth is on: registration and the consent page."""

import base64
import json
import time
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp.shared.auth import OAuthClientInformationFull
from signing_in import CALLBACK, PUBLIC, Assistant, answer_in, error_of, public, ticket_in

from vault_librarian.server.oauth.limits import Limit
from vault_librarian.server.oauth.registration import client_id_for, client_of


@pytest.fixture
def web():
    with public() as client:
        yield client


class Page(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(response.text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, [name for name, _ in attributes]))

    def handle_data(self, data):
        self.text += data


def test_the_page_shows_who_gets_access_and_a_clients_words_stay_text(web):
    markup = "\"'><img src=x onerror=a()>{{ 7*7 }}"
    plain = Assistant(web).authorize()
    odd = Assistant(web, f"{CALLBACK}?{markup}", client_name=f"{markup}\u202e\x1b\n")
    page = odd.authorize(state=markup, scope=markup)
    assert Page(page).tags == Page(plain).tags
    assert markup in Page(page).text
    assert not {"\u202e", "\x1b"} & set(page.text)
    for response in (page, odd.consent(markup), odd.authorize(client_id=markup)):
        assert "<img" not in response.text
        assert "frame-ancestors 'none'" in response.headers["content-security-policy"]
        assert response.headers["x-frame-options"] == "DENY"
        assert response.headers["cache-control"] == "no-store"
    for redirect, shown in [
        (CALLBACK, "<strong>assistant.example<"),
        ("https://аssistant.example/", "<strong>xn--"),  # a Cyrillic first letter
        ("http://localhost:4000/", "a program on this device</strong> (localhost:4000)"),
        ("editor://assistant.example/", "the app that opens editor: links"),
    ]:
        assert shown in Assistant(web, redirect).authorize().text


def test_only_a_registered_redirect_is_used_and_only_after_the_owner_answers(web, token):
    assistant = Assistant(web)
    for wrong in [
        {"redirect_uri": "https://other.example/callback"},
        {"redirect_uri": "https://assistant.example:444/callback"},
        {"redirect_uri": f"{CALLBACK}/more"},
        {"resource": "https://other.example.org/mcp"},
        {"client_id": "unknown"},
        {"code_challenge": None},
        {"code_challenge": ""},
        {"code_challenge_method": "plain"},
        {"response_type": "token"},
        {"state": "s" * 3000},
    ]:
        refusal = assistant.authorize(**wrong)
        assert (refusal.status_code, refusal.headers.get("location")) == (400, None), wrong
        assert "Cannot sign in" in refusal.text
    assert f"{PUBLIC}/mcp" in assistant.authorize(resource=f"{PUBLIC}/sse").text
    denied = answer_in(assistant.consent(token, deny="1"))
    assert denied == {"error": "access_denied", "state": "a&b=é", "iss": PUBLIC}

    program = Assistant(web, "http://localhost:4000/callback")
    program.redirect = "http://localhost:5000/callback"
    assert program.gets_in(program.sign_in(token))
    assert program.authorize(redirect_uri="http://localhost:5000/other").status_code == 400
    assert answer_in(program.authorize(resource=CALLBACK))["error"] == "invalid_target"


def test_an_unsafe_or_large_registration_is_refused(web):
    assistant = Assistant(web)
    for redirect in [
        "http://assistant.example/callback",
        "http://localhost.assistant.example/",
        "https://trusted.example@assistant.example/",
        "JavaScript:a()",
        "data:text/html,a",
        f"{CALLBACK}#part",
        f"{CALLBACK}/{'a' * 1000}",
    ]:
        refusal = web.post("/register", json={"redirect_uris": [CALLBACK, redirect]})
        assert error_of(refusal) == (400, "invalid_redirect_uri")
        made_up = base64.urlsafe_b64encode(json.dumps(["A", [redirect], "", ""]).encode()).decode()
        assert assistant.authorize(client_id=made_up, redirect_uri=None).status_code == 400
    for path in ("/register", "/token", "/revoke", "/consent"):
        assert web.post(path, content=b"a" * 20_000).status_code == 413
        assert web.post(path, content=b"\xff{").status_code in (400, 401)
        assert web.post(path, files={"ticket": b"a", "client_id": b"a"}).status_code in (400, 401)
        assert web.post(path, headers={"Host": "other.example"}).status_code == 421


def test_a_sign_in_cannot_be_altered_or_answered_from_another_site(web, token):
    head, claims, signature = ticket_in(Assistant(web).authorize()).split(".")
    form = {"ticket": f"{head}.{claims}.{signature}", "token": token}
    altered = base64.urlsafe_b64decode(claims + "==").replace(b"assistant.ex", b"elsewhere.ex")
    claims = base64.urlsafe_b64encode(altered).decode().rstrip("=")
    for ticket in (f"{head}.{claims}.{signature}", "é", ""):
        assert web.post("/consent", data=form | {"ticket": ticket}).status_code == 400
    assert web.get("/consent", params=form).status_code == 200  # a token in a URL is not taken
    for origin, status in [("https://other.example", 403), (PUBLIC, 303)]:
        assert web.post("/consent", data=form, headers={"Origin": origin}).status_code == status


def test_wrong_tokens_end_that_sign_in_and_no_other(web, token):
    assistant = Assistant(web)
    owners, strangers = assistant.authorize(), assistant.authorize()
    replies = [assistant.consent(guess, strangers) for guess in [*"abcde", token]]
    assert [reply.status_code for reply in replies] == [403] * 5 + [429]
    assert assistant.consent(token, owners).status_code == 303


def test_a_flood_is_refused_stores_nothing_and_shuts_nobody_else_out(web, token, scratch_home):
    def stored():
        return {file: file.read_bytes() for file in scratch_home.rglob("config/*")}

    def flood(hops):
        sent = [{"X-Forwarded-For": hops.format(number)} for number in range(40)]
        metadata = {"redirect_uris": [CALLBACK]}
        replies = [web.post("/register", json=metadata, headers=one) for one in sent]
        replies += [web.get("/authorize", headers=one) for one in sent]
        return [reply.status_code for reply in replies].count(429)

    granted, waiting = Assistant(web), Assistant(web)
    issued, page, before = granted.sign_in(token), waiting.authorize(), stored()
    assert flood("198.51.100.{}, 203.0.113.9, 172.17.0.1") == 20
    assert flood("2001:db8::{}") == 20
    assert flood("") == flood("10.0.0.2") == 0  # a proxy's address, which the owner shares
    assert stored() == before
    web.headers["X-Forwarded-For"] = "203.0.113.9"
    assert granted.gets_in(granted.refresh(issued).json())
    assert waiting.exchange(answer_in(waiting.consent(token, page))["code"]).is_success
    web.headers["X-Forwarded-For"] = "203.0.113.10"
    assert granted.gets_in(Assistant(web).sign_in(token))


def test_a_limit_lapses(monkeypatch):
    limit, later = Limit(1, seconds=60), time.time() + 3600
    limit.count("a")
    assert (limit.is_reached("a"), limit.is_reached("b")) == (True, False)
    monkeypatch.setattr(time, "time", lambda: later)
    assert not limit.is_reached("a")


@given(st.text(), st.text(), st.binary())
def test_any_name_survives_in_an_id_and_no_id_raises(name, text, data):
    asked = OAuthClientInformationFull(client_id="a", client_name=name, redirect_uris=[CALLBACK])
    client = client_of(client_id_for(asked))
    assert client.client_name.isprintable()
    assert client.redirect_uris == asked.redirect_uris
    assert client_of(text) is client_of(base64.urlsafe_b64encode(data).decode()) is None
