// Passes OpenClaw's events to `selfimprove hook` in Claude Code's shape, and its replies to the
// model. `selfimprove install openclaw` replaces this file.

import { execFile } from "node:child_process";

// The hook gives up on the network long before this. It only stops a process that is stuck.
const TIMEOUT_MS = 5000;
// A gateway runs for months, so whatever it remembers is bounded.
const REMEMBERED = 500;
const WAITING = 5;
const NOT_DIRECT = /:(?:group|channel|room|subagent|cron|hook|acp):/;
// These read private memory or tasks, or would store another's words as the owner's.
const OWNERS_TOOLS = /selfimprove__(?:search_memory|remember|list_jobs|schedule_job|cancel_job)$/;
const FAILED = ["error", "failed", "forbidden", "timeout"];

// OpenClaw loads this module a second time for the middleware, so the two share their state here.
const { sessions, reportedCalls, watchedCalls } = (globalThis[Symbol.for("selfimprove")] ??= {
  sessions: new Map(),
  reportedCalls: new Map(),
  watchedCalls: new Map(), // those whose success a guard wants to hear of
});

export default {
  id: "selfimprove",
  name: "selfimprove",
  register(api) {
    const on = (handler) => async (event, context) => {
      try {
        return await handler(event, sessionOf(context, api), context, api.config);
      } catch (error) {
        // If middleware throws, OpenClaw withholds the tool's output from the model.
        api.logger?.warn?.(`selfimprove: ${error}`);
      }
    };
    api.on("before_prompt_build", on(beforePrompt));
    api.on("before_tool_call", on(beforeToolCall));
    api.on("before_agent_finalize", on(beforeEnd));
    api.on("after_tool_call", on(afterToolCall));
    api.on("after_compaction", on(afterCompaction));
    api.on("agent_end", on(endTurn));
    api.registerAgentToolResultMiddleware?.(on(besideResult), { runtimes: ["openclaw"] });
  },
};

async function beforePrompt(event, session, context, config) {
  // One session can serve several people, so this is decided anew for each turn.
  session.shared = !isOwnersDirectTurn(context, config);
  // OpenClaw stores none of what a plugin adds, so the briefing is handed over on every turn.
  const audience = session.shared ? "shared" : "owner";
  const briefing = await (session.briefings[audience] ??= hook(session, "SessionStart"));
  const prompt = event.currentUserMessage ?? event.prompt;
  const added = await onTurn(session, context.trigger ?? "user", prompt);
  return { appendSystemContext: briefing || undefined, prependContext: added || undefined };
}

// Only such a turn is given private memory and due tasks, and only its words are remembered.
function isOwnersDirectTurn(context, config) {
  const { sessionKey, senderId, trigger, inputProvenance } = context;
  const channel = context.channel ?? context.messageProvider;
  if (NOT_DIRECT.test(sessionKey ?? "")) return false;
  if (trigger === "heartbeat") return true;
  if ((inputProvenance?.kind ?? "external_user") !== "external_user") return false;
  if (!senderId || channel === "webchat") return true; // from the gateway's own operator
  const own = config?.channels?.[channel] ?? {};
  const { allowFrom = [], dmPolicy } = { ...own, ...own.accounts?.[context.accountId] };
  const named = (list) => list.map((id) => String(id).toLowerCase()).filter((id) => id !== "*");
  const owners = named(config?.commands?.ownerAllowFrom ?? []);
  if (!owners.length) owners.push(...named(allowFrom).slice(0, 1));
  if (!owners.length) return dmPolicy !== "open" && !allowFrom.includes("*");
  const ids = named([senderId, `${channel}:${senderId}`, `${channel}:user:${senderId}`]);
  return ids.some((id) => owners.includes(id));
}

// `heartbeat_prompt_contribution` would do for a heartbeat, but its event names no workspace.
async function onTurn(session, trigger, prompt) {
  if (trigger === "heartbeat") return hook(session, "Heartbeat");
  if (trigger !== "user") return "";
  const { owed } = session;
  session.owed = "";
  const lessons = await waitingLessons(session);
  return joined([owed, lessons, hook(session, "UserPromptSubmit", { prompt })]);
}

async function beforeToolCall({ toolName, params, toolCallId, toolKind }, session) {
  // A script and `tool_call` only wrap calls that come here by themselves.
  if (toolKind === "code_mode_exec" || toolName === "tool_call") return;
  if (session.shared && OWNERS_TOOLS.test(toolName)) {
    return { block: true, blockReason: "This tool is only for the owner's direct sessions." };
  }
  const call = { tool_name: toolName, tool_input: params, tool_use_id: toolCallId };
  const reply = await ask(session, "PreToolUse", { ...call, reports_on_request: true });
  if (reply.reportResult) remember(watchedCalls, `${session.id}:${toolCallId}`, true);
  if (reply.hookSpecificOutput?.permissionDecision !== "deny") return;
  remember(reportedCalls, `${session.id}:${toolCallId}`, true);
  session.logger?.info?.(reply.systemMessage);
  return { block: true, blockReason: reply.hookSpecificOutput.permissionDecisionReason };
}

async function beforeEnd({ stopHookActive }, session) {
  const reply = await ask(session, "Stop", { stop_hook_active: Boolean(stopHookActive) });
  // OpenClaw's own runner revises no turn that has changed a file, so the next prompt says it.
  session.owed = reply.decision === "block" ? reply.reason : "";
  if (!session.owed) return;
  session.logger?.info?.(reply.systemMessage);
  return { action: "revise", reason: reply.reason };
}

// Runs before the model sees a result, so the lesson arrives in the turn that needs it.
async function besideResult({ toolName, args, toolCallId, result, isError, cwd }, session) {
  session.cwd ??= cwd;
  const call = suspectCall(session, { toolName, args, toolCallId, result, isError });
  // The failures inside a wrapper have just been reported through `afterToolCall`.
  const lesson = await (isWrapper(toolName, args)
    ? waitingLessons(session)
    : call && hook(session, "PostToolUse", call));
  if (lesson) {
    return { result: { ...result, content: [...result.content, { type: "text", text: lesson }] } };
  }
}

// Sees the calls that middleware does not. Their lessons are asked for once they can be shown.
async function afterToolCall({ toolName, params, toolCallId, result, error }, session) {
  result ??= { content: [{ type: "text", text: error ?? "" }] };
  const isError = Boolean(error);
  const call = suspectCall(session, { toolName, args: params, toolCallId, result, isError });
  if (!call) return;
  session.waiting = [...session.waiting, call].slice(-WAITING);
  await hook(session, "PostToolUse", { ...call, capture_only: true });
}

function waitingLessons(session) {
  return joined(session.waiting.splice(0).map((call) => hook(session, "PostToolUse", call)));
}

async function afterCompaction(_event, session) {
  const briefing = hook(session, "SessionStart", { source: "compact" });
  session.briefings = { [session.shared ? "shared" : "owner"]: briefing };
  await briefing;
}

async function endTurn(_event, session) {
  await hook(session, "Stop", { is_over: true });
}

// `tool_call` wraps one call. In code mode a script wraps any number, and `wait` lets it go on.
function isWrapper(toolName, args) {
  const isScript = (toolName === "exec" && args?.code) || (toolName === "wait" && args?.runId);
  return toolName === "tool_call" || Boolean(isScript);
}

// Describes a call that may have failed, once. Whether it did is the hook's to judge.
function suspectCall(session, { toolName, args, toolCallId, result, isError }) {
  if (isWrapper(toolName, args)) return;
  const { content, details } = result;
  const { exitCode, error, status } = details ?? {};
  const mayHideExit = toolName === "exec" && /[|;\n]/.test(args?.command ?? "");
  const suspect = isError || exitCode || error || FAILED.includes(status) || status >= 400;
  const key = `${session.id}:${toolCallId}`;
  if (!(suspect || mayHideExit || watchedCalls.has(key)) || reportedCalls.has(key)) return;
  remember(reportedCalls, key, true);
  return {
    tool_name: toolName,
    tool_input: args,
    tool_use_id: toolCallId,
    tool_response: { content, details },
    is_error: Boolean(isError),
  };
}

// Resolves to the hook's text for the model, or to "" whatever goes wrong.
async function hook(session, name, fields = {}) {
  const reply = await ask(session, name, fields);
  if (reply.systemMessage) session.logger?.warn?.(reply.systemMessage);
  const text = reply.hookSpecificOutput?.additionalContext;
  return typeof text === "string" ? text : "";
}

// Resolves to the hook's whole reply, or to an empty one.
function ask({ id, cwd, agent, shared, launch }, name, fields) {
  return new Promise((resolve) => {
    const payload = { session_id: id, cwd, agent_id: agent, shared, hook_event_name: name };
    const input = JSON.stringify({ ...payload, ...fields });
    const env = { ...process.env, ...launch.env };
    const options = { env, timeout: TIMEOUT_MS, killSignal: "SIGKILL" };
    const child = execFile(launch.command, launch.args, options, (_, reply) => resolve(reply));
    child.stdin.on("error", () => {}).end(input);
  })
    .then((reply) => JSON.parse(reply) ?? {})
    .catch(() => ({}));
}

function sessionOf({ sessionId, sessionKey, agentId, workspaceDir }, { pluginConfig, logger }) {
  const id = sessionId ?? sessionKey;
  const session = sessions.get(id) ?? { id, waiting: [], briefings: {} };
  session.launch = pluginConfig;
  session.logger = logger;
  session.agent = agentId ?? session.agent;
  session.cwd = workspaceDir ?? session.cwd;
  remember(sessions, id, session);
  return session;
}

function remember(map, key, value) {
  map.delete(key);
  map.set(key, value);
  if (map.size > REMEMBERED) map.delete(map.keys().next().value);
}

async function joined(texts) {
  return (await Promise.all(texts)).filter(Boolean).join("\n");
}
