"""The names that notes give to their fields, and what each one means here."""
# ruff: noqa: RUF001

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache


class Role(Enum):
    TITLE = auto()
    SUMMARY = auto()
    CONTEXT = auto()
    ISSUE = auto()
    CAUSE = auto()
    CORRECTION = auto()
    LESSON = auto()
    INSIGHT = auto()  # the lesson, if the entry has no other

    SLUG = auto()
    TYPE = auto()
    LEARNING_TYPE = auto()
    ERROR_TYPE = auto()
    SEVERITY = auto()
    STATUS = auto()
    OWN_STATUS = auto()
    AREA = auto()
    TAGS = auto()
    TASK_SLUG = auto()
    REPO = auto()
    COUNT = auto()
    DATE = auto()
    FIRST_SEEN = auto()
    LAST_SEEN = auto()

    METADATA = auto()
    RESOLUTION = auto()


# What an entry says, as against how it is filed.
CONTENT = frozenset(list(Role)[: list(Role).index(Role.SLUG)])

_NAMES = {
    Role.TITLE: "title, 标题, 標題, titel, titre",
    Role.SUMMARY: "summary, requested capability, 摘要, 概述, 总结, zusammenfassung, résumé",
    Role.CONTEXT: """context, details, detail, description, full description, user context,
        what happened, what, situation, background, scenario, trigger, observation, pattern,
        original error, what was wrong, miss, hit,
        request, kontext, was passiert ist, contexte,
        contexto, 背景, 场景, 場景, 上下文, 详情, 詳情, 描述, 情况, 需求, 状況, 상황""",
    Role.ISSUE: """issue, error, problem, mistake, failure, symptom, symptoms, bug, what went wrong,
        anti pattern, antipattern, fehler, problème, erreur, problema, erro, 问题, 問題, 错误, 錯誤,
        现象, 現象, 症状, 错误信息, 问题描述, 문제, 失敗, ミス, エラー, 실수, проблема, ошибка,
        errore, probleem""",
    Role.CAUSE: """cause, root cause, why, why it happened, reason, root cause assessment, ursache,
        causa, 原因, 根因, 根本原因, 원인, 理由, причина""",
    Role.CORRECTION: """correction, correct version, fix, solution, workaround, what changed,
        suggested implementation, correct approach, korrektur, lösung, solución, solução, 解决,
        解決, 解决方案, 解決方案, 解决方法, 修复, 修復, 处置, 处理, 纠正, 修正, 正确做法, 해결,
        解決策, решение, soluzione, oplossing""",
    Role.LESSON: """lesson, lessons, lesson learned, lessons learned, learning, rule, rules,
        takeaway, key takeaway, suggested action, suggested fix, proposed behavioral change,
        next time, keep, regel, lektion, règle, leçon, regla, lección, regra, lição,
        教训, 教訓, 规则, 規則, 经验, 經驗,
        经验教训, 建议, 建議, 建议行动, 建议修复, 改进, 교훈, 규칙, ルール, 学び, 次回, 再発防止,
        再発防止策, правило, урок, вывод, regola, lezione, zasada, kural, lärdom,
        quy tắc, bài học""",
    Role.INSIGHT: """insight, prevention, action, behavioral change, how to apply, reflection,
        decision, learned, erkenntnis, 预防, 預防, 预防措施, 结论, 反思, 対策""",
    Role.SLUG: "slug",
    Role.TYPE: "type, 类型, 類型",
    Role.LEARNING_TYPE: "learning type",
    Role.ERROR_TYPE: "error type",
    Role.SEVERITY: "severity, priority, 优先级, 優先級, 严重程度",
    Role.STATUS: "status, 状态, 狀態",
    Role.OWN_STATUS: "selfimprove status",
    Role.AREA: "area, context area, 领域, 領域",
    Role.TAGS: "tags, tag, 标签, 標籤",
    Role.TASK_SLUG: "task slug, task id",
    Role.REPO: "repo",
    Role.COUNT: "count, recurrence count, occurrences",
    Role.DATE: """date, logged, captured, created, created at, timestamp, ts, time, datum, fecha,
        日期, 时间, 時間, 记录时间""",
    Role.FIRST_SEEN: "first seen",
    Role.LAST_SEEN: "last seen",
    Role.METADATA: "metadata, meta, 元数据",
    Role.RESOLUTION: "resolution",
}
# One of these in a longer label, such as "Prevention rule", decides it. The first that fits wins.
_TELLING = {
    Role.LESSON: {"rule", "lesson", "takeaway", "regel"},
    Role.CAUSE: {"cause", "why"},
    Role.ISSUE: {"mistake", "wrong", "problem", "fehler"},
    Role.CORRECTION: {"correction", "correct", "solution", "korrektur"},
}


def key(name: str) -> str:
    """Normalise a label, alike for "First-Seen", "first_seen" and "firstSeen"."""
    return "".join(words(name))


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold())


_ROLES = {key(name): role for role, names in _NAMES.items() for name in names.split(",")}


@lru_cache(maxsize=1_000)
def role_of(name: str) -> Role | None:
    """Look up a label's role, ignoring a number or a remark in brackets."""
    return _ROLES.get(key(re.sub(r"[(（][^()（）]*[)）]|\d+", "", name[:80])))


def likely_role(name: str) -> Role | None:
    """Guess the role of what is surely a label, though not one of the usual ones."""
    found = words(name)
    telling = (role for role, ours in _TELLING.items() if len(found) <= 4 and ours & set(found))
    return role_of(name) or next(telling, None)
