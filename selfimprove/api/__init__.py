"""The HTTP API. An endpoint parses, authorises, calls one function and answers."""

from importlib.metadata import version

from ninja import NinjaAPI, Swagger

from selfimprove.api import (
    auth,
    crons,
    cycles,
    data,
    demo,
    drafts,
    errors,
    escalations,
    events,
    exports,
    guards,
    heartbeat,
    imports,
    inbox,
    insights,
    keenlycat,
    learnings,
    me,
    memory,
    parsing,
    recall,
    reviewer,
    reviews,
    rules,
    throttling,
)

api = NinjaAPI(
    title="selfimprove",
    version=version("selfimprove"),
    description="Send `Authorization: Bearer TOKEN`. The token picks the project.",
    urls_namespace="api",
    auth=auth.READ,
    throttle=throttling.TokenThrottle(),
    parser=parsing.BoundedParser(),
    openapi_url="/v1/openapi.json",
    docs_url="/v1/docs",
    docs=Swagger(settings={"validatorUrl": None}),  # or the page would call swagger.io
)
errors.install(api)
api.add_decorator(auth.with_late_writes, mode="view")
api.add_decorator(data.with_project_terms, mode="view")
for module in (
    me, events, learnings, guards, recall, memory, inbox, escalations, drafts, reviews, insights,
    crons, heartbeat, cycles, imports, exports, keenlycat, data, demo, rules, reviewer,
):  # fmt: skip
    api.add_router("/v1", module.router, tags=[module.__name__.rpartition(".")[2]])
api.add_router("/autonomy", drafts.autonomy_router, tags=["drafts"])
