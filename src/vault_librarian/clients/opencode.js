// Vault Librarian's plugin for opencode, which has no hooks of its own. It runs the commands in the
// JSON file beside it, as other clients run theirs. `librarian setup opencode` will write it again.
import { exec } from "node:child_process"
import { readFile } from "node:fs/promises"

const HOOKS = new URL("vault-librarian.json", import.meta.url)

/** Run our command for an event, and return the text that it has for the model. It never fails. */
async function run(event) {
  try {
    const { hooks } = JSON.parse(await readFile(HOOKS, "utf8"))
    const [{ command, timeout }] = hooks[event.hook_event_name]
    const output = await new Promise((resolve) => {
      const options = { timeout: timeout * 1000, maxBuffer: 2 ** 26, windowsHide: true }
      const { stdin } = exec(command, options, (_, stdout) => resolve(stdout))
      stdin.on("error", () => {}).end(JSON.stringify(event))
    })
    return JSON.parse(output).hookSpecificOutput.additionalContext
  } catch {
    return ""
  }
}

const textOf = (parts) =>
  parts
    .filter((part) => part.type === "text" && !part.synthetic && !part.ignored)
    .map((part) => part.text)
    .join("\n\n")

/** A part of a message that the model reads, and the person is not shown. */
const hidden = (id, message, text) => ({
  id: `${id}_memory`,
  sessionID: message.sessionID,
  messageID: message.id,
  type: "text",
  text,
  synthetic: true,
})

export const VaultLibrarian = async ({ client, directory }) => {
  const contexts = new Map() // by session. Each stays the same, so that a provider can cache it
  const replies = new Map() // by session, the latest message of the turn that is under way
  const pending = new Set()

  const send = (name, session_id, fields) =>
    run({ hook_event_name: name, session_id, cwd: directory, ...fields })

  async function isSubagent(id) {
    const { data } = await client.session.get({ path: { id } }).catch(() => ({}))
    return Boolean(data?.parentID)
  }

  function contextOf(id, source) {
    if (!contexts.has(id)) {
      const load = async () => ((await isSubagent(id)) ? "" : send("SessionStart", id, { source }))
      contexts.set(id, load())
    }
    return contexts.get(id)
  }

  async function sendReply(name, key, { sessionID: id, id: messageID }) {
    if (await isSubagent(id)) return
    const { data } = await client.session.message({ path: { id, messageID } })
    await send(name, id, { [key]: textOf(data.parts), turn_id: messageID })
  }

  /** Keep hold of work that opencode does not wait for, until it is done or opencode closes. */
  function track(work) {
    const done = work.catch(() => {}).finally(() => pending.delete(done))
    pending.add(done)
  }

  return {
    async "chat.message"({ sessionID: id }, { message, parts }) {
      const prompt = textOf(parts)
      if (!prompt || (await isSubagent(id))) return
      await Promise.all(pending)
      await contextOf(id, "resume") // first, so that recall does not repeat it
      const text = await send("UserPromptSubmit", id, { prompt, prompt_id: message.id })
      if (text) parts.push(hidden(parts.at(-1).id, message, text))
    },

    // The system prompt would be simpler, but it also goes to the model that writes titles.
    async "experimental.chat.messages.transform"(_, { messages }) {
      const first = messages.find(({ info }) => info.role === "user")
      const text = first && (await contextOf(first.info.sessionID, "compact"))
      if (text) first.parts = [hidden(first.info.id, first.info, text), ...first.parts]
    },

    async event({ event: { type, properties } }) {
      const { sessionID: id, info, status } = properties ?? {}
      if (type === "message.updated" && info.role === "assistant" && info.time.completed) {
        if (!info.summary) replies.set(info.sessionID, info)
        else if (!info.error) track(sendReply("PostCompact", "compact_summary", info))
      } else if (type === "session.status" && status.type === "idle" && replies.has(id)) {
        const reply = replies.get(id)
        replies.delete(id)
        if (!reply.error) track(sendReply("Stop", "last_assistant_message", reply))
      } else if (type === "session.compacted" || type === "session.deleted") {
        contexts.delete(id ?? info.id)
      }
    },

    dispose: () => Promise.all(pending),
  }
}
