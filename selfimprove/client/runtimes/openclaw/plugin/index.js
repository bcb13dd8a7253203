// Passes OpenClaw's events to `selfimprove hook` in Claude Code's shape, and its replies to the
// model. `selfimprove install openclaw` replaces this file.

import { execFile } from "node:child_process";

// The hook gives up on the network long before this. It only stops a process that is stuck.
const TIMEOUT_MS = 5000;
// A gateway runs for months, so whatever it remembers is bounded.
const REMEMBERED = 500;
const FAILED = ["error", "failed", "forbidden", "timeout"];

const sessions = new Map();
const reportedCalls = new Map();
// Calls whose success a guard wants to hear of.
const watchedCalls = new Map();

export default {
  id: "selfimprove",
  name: "selfimprove",
  register(api) {
    const on = (handler) => async (event, context) => {
      try {
        return await handler(event, sessionOf(context, api.pluginConfig), context);
      } catch (error) {
        // If middleware throws, OpenClaw withholds the tool's output from the model.
        api.logger?.warn?.(`selfimprove: ${error}`);
      }
    };
    api.on("before_prompt_build", on(beforePrompt));
    api.on("before_tool_call", on((event, session) => beforeToolCall(event, session, api.logger)));
    api.on("before_agent_finalize", on((event, session) => beforeEnd(event, session, api.logger)));
    api.on("after_tool_call", on(afterToolCall));
    api.on("agent_end", on(endTurn));
    api.registerAgentToolResultMiddleware?.(on(besideResult), { runtimes: ["openclaw"] });
  },
};

async function beforePrompt(event, session, context) {
  // OpenClaw stores none of what a plugin adds, so the briefing is handed over on every turn.
  session.briefing ??= hook(session, "SessionStart", { source: "startup" });
  const briefing = await session.briefing;
  const prompt = event.currentUserMessage ?? event.prompt;
  const added = await onTurn(session, context.trigger ?? "user", prompt);
  return { appendSystemContext: briefing || undefined, prependContext: added || undefined };
}

// `heartbeat_prompt_contribution` would do for a heartbeat, but its event names no workspace.
function onTurn(session, trigger, prompt) {
  if (trigger === "heartbeat") return hook(session, "Heartbeat");
  if (trigger !== "user") return "";
  return joined([...session.waiting.splice(0), hook(session, "UserPromptSubmit", { prompt })]);
}

async function beforeToolCall({ toolName, params, toolCallId, toolKind }, session, logger) {
  // A script and `tool_call` only wrap calls that come here by themselves.
  if (toolKind === "code_mode_exec" || toolName === "tool_call") return;
  const call = { tool_name: toolName, tool_input: params, tool_use_id: toolCallId };
  const reply = await ask(session, "PreToolUse", { ...call, reports_on_request: true });
  if (reply.reportResult) remember(watchedCalls, `${session.id}:${toolCallId}`, true);
  if (reply.hookSpecificOutput?.permissionDecision !== "deny") return;
  remember(reportedCalls, `${session.id}:${toolCallId}`, true);
  logger?.info?.(reply.systemMessage);
  return { block: true, blockReason: reply.hookSpecificOutput.permissionDecisionReason };
}

async function beforeEnd({ stopHookActive }, session, logger) {
  const reply = await ask(session, "Stop", { stop_hook_active: Boolean(stopHookActive) });
  if (reply.decision !== "block") return;
  logger?.info?.(reply.systemMessage);
  return { action: "revise", reason: reply.reason };
}

// Runs before the model sees a result, so the lesson arrives in the turn that needs it.
async function besideResult({ toolName, args, toolCallId, result, isError, cwd }, session) {
  session.cwd ??= cwd;
  // `tool_call` wraps an MCP call, whose failure has just been reported through `afterToolCall`.
  const lesson = await (toolName === "tool_call"
    ? joined(session.waiting.splice(0))
    : reportFailure(session, { toolName, args, toolCallId, result, isError }));
  if (lesson) {
    return { result: { ...result, content: [...result.content, { type: "text", text: lesson }] } };
  }
}

// Sees the calls that middleware does not. Their lessons wait for the next chance to be shown.
function afterToolCall({ toolName, params, toolCallId, result, error }, session) {
  result ??= { content: [{ type: "text", text: error ?? "" }] };
  const call = { toolName, args: params, toolCallId, result, isError: Boolean(error) };
  const lesson = reportFailure(session, call);
  if (lesson) session.waiting = [...session.waiting, lesson].slice(-REMEMBERED);
}

async function endTurn(_event, session) {
  await hook(session, "Stop", { is_over: true });
}

// Starts the hook once for a call that may have failed. Whether it did is the hook's to judge.
function reportFailure(session, { toolName, args, toolCallId, result, isError }) {
  const { content, details } = result;
  const { exitCode, error, status } = details ?? {};
  const suspect = isError || exitCode || error || FAILED.includes(status) || status >= 400;
  const key = `${session.id}:${toolCallId}`;
  if (!(suspect || watchedCalls.has(key)) || reportedCalls.has(key)) return;
  remember(reportedCalls, key, true);
  return hook(session, "PostToolUse", {
    tool_name: toolName,
    tool_input: args,
    tool_use_id: toolCallId,
    tool_response: { content, details },
    is_error: Boolean(isError),
  });
}

// Resolves to the hook's text for the model, or to "" whatever goes wrong.
async function hook(session, name, fields = {}) {
  const text = (await ask(session, name, fields)).hookSpecificOutput?.additionalContext;
  return typeof text === "string" ? text : "";
}

// Resolves to the hook's whole reply, or to an empty one.
function ask({ id, cwd, agent, launch }, name, fields) {
  return new Promise((resolve) => {
    const payload = { session_id: id, cwd, agent_id: agent, hook_event_name: name, ...fields };
    const input = JSON.stringify(payload);
    const env = { ...process.env, ...launch.env };
    const options = { env, timeout: TIMEOUT_MS, killSignal: "SIGKILL" };
    const child = execFile(launch.command, launch.args, options, (_, reply) => resolve(reply));
    child.stdin.on("error", () => {}).end(input);
  })
    .then((reply) => JSON.parse(reply) ?? {})
    .catch(() => ({}));
}

function sessionOf({ sessionId, sessionKey, agentId, workspaceDir }, launch) {
  const id = sessionId ?? sessionKey;
  const session = sessions.get(id) ?? { id, waiting: [] };
  session.launch = launch;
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
