"""A model API on loopback, in four dialects. It records requests, and plays scripted calls."""

import itertools
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockApi(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []  # the conversation's own, and not those for a title or a token count
        self.asides = []  # the others
        self.calls = []  # (tool, arguments), played one to a request
        self.prefix = ""  # of our tools' names, in the dialect that several clients speak
        self.on_request = lambda: None
        self.input_tokens = 10
        self.says = "Done."
        self.ids = itertools.count()
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "count" in self.path.lower():
            return self.reply("application/json", '{"input_tokens": 10, "totalTokens": 10}')
        call, is_codex = None, "/responses" in self.path
        if is_codex and self.server.calls and "- mcp__vault_librarian:" not in text_of(request):
            time.sleep(1)  # Codex announces a server once it is up, and no model calls it before
            call = ("nothing_yet", {})
        elif is_codex or request.get("tools"):
            self.server.requests.append(request)
            self.server.on_request()
            call = self.server.calls.pop(0) if self.server.calls else None
        else:
            self.server.asides.append(request)
        dialect = next(one for word, one in DIALECTS.items() if word in self.path)
        events = (
            (f"event: {event['type']}\n" if "type" in event else "")
            + f"data: {json.dumps(event)}\n\n"
            for event in dialect(request, call, next(self.server.ids), self.server)
        )
        return self.reply("text/event-stream", "".join(events))

    def reply(self, kind, text):
        self.send_response(200)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


def anthropic(request, call, number, api):
    usage = {"input_tokens": api.input_tokens, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": []}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": api.says}
    if call:
        name = f"mcp__vault-librarian__{call[0]}"
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"model": request["model"], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(request, call, number, api):
    text, tokens = [{"type": "output_text", "text": api.says}], api.input_tokens
    item = {"type": "message", "role": "assistant", "id": f"msg_{number}", "content": text}
    if call and request["model"] == "gpt-5.5":
        item = {"type": "function_call", "namespace": "mcp__vault_librarian", "name": call[0]}
        item |= {"call_id": f"call_{number}", "arguments": json.dumps(call[1])}
    elif call:  # code mode, where the model calls tools from a script
        script = f"text(await tools.mcp__vault_librarian__{call[0]}({json.dumps(call[1])}))"
        item = {"type": "custom_tool_call", "name": "exec", "input": script}
        item |= {"call_id": f"call_{number}"}
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
    ]


def google(request, call, number, api):
    part, tokens = {"text": api.says}, api.input_tokens
    if call:
        part = {"functionCall": {"name": f"mcp_vault-librarian_{call[0]}", "args": call[1]}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": tokens}}]


def chat(request, call, number, api):
    delta, tokens = {"role": "assistant", "content": api.says}, api.input_tokens
    if call:
        name = call[0] if call[0] == "task" else api.prefix + call[0]  # that starts a sub-agent
        function = {"name": name, "arguments": json.dumps(call[1])}
        calls = [{"index": 0, "id": f"call_{number}", "type": "function", "function": function}]
        delta |= {"content": "Let me look.", "tool_calls": calls}
    chunk = {"id": f"chat_{number}", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    return [
        chunk | {"choices": [{"index": 0, "delta": delta}]},
        chunk | {"choices": [end], "usage": usage},
    ]


DIALECTS = {"/messages": anthropic, "/responses": openai, "enerateContent": google, "/chat/": chat}


def text_of(request):
    """Every string in a request, with those that hold JSON opened too."""
    if isinstance(request, dict | list):
        return "\n".join(map(text_of, request.values() if isinstance(request, dict) else request))
    if not isinstance(request, str):
        return ""
    try:
        inner = json.loads(request)
    except ValueError:
        return request
    return text_of(inner) if isinstance(inner, dict | list) else request
