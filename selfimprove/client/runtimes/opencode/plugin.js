// Passes OpenCode's events to `selfimprove hook` in Claude Code's shape, and its replies to the
// model. `selfimprove install opencode` replaces this file.

import { execFile } from "node:child_process";

const LAUNCH = {/* the hook's command line, set by the install */};
// The hook gives up on the network long before this. It only stops a process that is stuck.
const TIMEOUT_MS = 5000;
// A server runs for weeks, so whatever it remembers is bounded.
const REMEMBERED = 500;
// `opencode run` exits when its session is idle, so nothing can send that agent back.
const EXITS_WHEN_IDLE = process.argv[2] === "run";

export const SelfimprovePlugin = async ({ client, directory }) => {
  const sessions = new Map();
  const ending = new Set();

  function sessionOf(id) {
    return remember(sessions, id, sessions.get(id) ?? describe(id));
  }

  async function describe(id) {
    const found = await client.session.get({ path: { id } }).catch(() => ({}));
    const { parentID, directory: cwd = directory } = found.data ?? {};
    const names = { session_id: parentID ?? id, agent_id: parentID ? id : undefined, cwd };
    return { id, names, calls: new Map(), lessons: new Map() };
  }

  // Resolves to the hook's reply, or to an empty one whatever goes wrong.
  async function ask(session, name, fields = {}) {
    const reply = await run({ ...session.names, hook_event_name: name, ...fields });
    if (reply.systemMessage) {
      const body = { message: reply.systemMessage, variant: "warning" };
      client.tui?.showToast({ body }).catch(() => {});
    }
    return reply;
  }

  async function textFor(session, name, fields) {
    return (await ask(session, name, fields)).hookSpecificOutput?.additionalContext ?? "";
  }

  function briefing(session) {
    return (session.briefing ??= textFor(session, "SessionStart"));
  }

  function report(session, callID, state) {
    const call = session.calls.get(callID);
    session.calls.delete(callID);
    return call ? textFor(session, "PostToolUse", { ...call, tool_state: state }) : "";
  }

  async function endTurn(session) {
    if (session.names.agent_id) return;
    const is_over = EXITS_WHEN_IDLE || session.stopped;
    const reply = await ask(session, "Stop", { is_over, stop_hook_active: session.sentBack });
    session.sentBack = reply.decision === "block";
    if (!session.sentBack) return;
    const parts = [{ type: "text", text: reply.reason, synthetic: true }];
    const body = { ...session.setup, parts };
    await client.session.promptAsync({ path: { id: session.id }, body });
  }

  return {
    "chat.message": safely(async ({ sessionID, variant }, { message, parts }) => {
      const session = await sessionOf(sessionID);
      session.setup = { agent: message.agent, model: message.model, variant };
      session.stopped = false;
      await briefing(session); // first, or the prompt's lessons would count as dropped
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (!typed.length) return;
      const prompt = typed.map((part) => part.text).join("\n");
      const text = await textFor(session, "UserPromptSubmit", { prompt });
      if (!text) return;
      const id = `${parts.at(-1).id}z`; // parts are ordered by id
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    }),

    // OpenCode stores no system prompt, so the briefing is added to every request.
    "experimental.chat.system.transform": safely(async ({ sessionID }, { system }) => {
      const text = sessionID && (await briefing(await sessionOf(sessionID)));
      if (text) system.push(`${system.pop() ?? ""}\n\n${text}`); // some models take only one
    }),

    // A tool that throws has no `tool.execute.after`. Its lesson is added as the model is asked.
    "experimental.chat.messages.transform": safely(async (_, { messages }) => {
      if (!messages.length) return;
      const session = await sessionOf(messages[0].info.sessionID);
      const parts = messages.flatMap((message) => message.parts);
      const latest = new Map(parts.map((part) => [part.callID, part])); // an id may be used again
      for (const part of parts.filter((it) => it.state?.status === "error")) {
        const isLatest = latest.get(part.callID) === part;
        const found = isLatest && (await report(session, part.callID, part.state));
        if (found) remember(session.lessons, part.id, found);
        const lesson = session.lessons.get(part.id);
        if (lesson) part.state = { ...part.state, error: `${part.state.error}\n\n${lesson}` };
      }
      session.chosenAt = undefined;
    }),

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const reason = await safely(async () => {
        const session = await sessionOf(sessionID);
        const chosen_at = (session.chosenAt ??= new Date().toISOString());
        const call = { tool_name: tool, tool_input: args, tool_use_id: callID, chosen_at };
        const answer = (await ask(session, "PreToolUse", call)).hookSpecificOutput;
        if (answer?.permissionDecision === "deny") return answer.permissionDecisionReason;
        remember(session.calls, callID, call);
      })();
      if (reason) throw new Error(reason);
    },

    "tool.execute.after": safely(async ({ sessionID, callID }, result) => {
      const { output, metadata } = result ?? {};
      const state = { status: "completed", output, metadata: { exit: metadata?.exit } };
      const lesson = await report(await sessionOf(sessionID), callID, state);
      if (lesson && typeof output === "string") result.output = `${output}\n\n${lesson}`;
    }),

    event: safely(async ({ event: { type, properties } }) => {
      const session = sessions.get(properties?.sessionID);
      if (!session) return;
      if (type === "session.compacted") (await session).briefing = undefined;
      if (type === "session.error") (await session).stopped = true;
      if (type === "session.idle") {
        const end = session.then(endTurn).finally(() => ending.delete(end));
        ending.add(end);
        await end;
      }
    }),

    dispose: safely(async () => {
      await Promise.allSettled(ending);
      const last = (await Promise.all(sessions.values())).findLast((it) => !it.names.agent_id);
      if (last) await ask(last, "SessionEnd"); // one scan reads every session
    }),
  };
};

// An error in a plugin would end the person's turn.
function safely(handler) {
  return (...given) => handler(...given).catch(() => {});
}

function run(payload) {
  return new Promise((resolve) => {
    const env = { ...process.env, ...LAUNCH.env };
    const options = { env, timeout: TIMEOUT_MS, killSignal: "SIGKILL" };
    const child = execFile(LAUNCH.command, LAUNCH.args, options, (_, reply) => resolve(reply));
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then((reply) => JSON.parse(reply) ?? {})
    .catch(() => ({}));
}

function remember(map, key, value) {
  map.delete(key);
  map.set(key, value);
  if (map.size > REMEMBERED) map.delete(map.keys().next().value);
  return value;
}
