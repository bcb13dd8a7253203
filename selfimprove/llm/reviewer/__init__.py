"""The reviewer's two questions and their typed answers, for an agent's program or an API model."""

from selfimprove.llm.reviewer import failures, rules

QUESTIONS = {"rules": rules, "failures": failures}
