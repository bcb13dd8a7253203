import pytest

from selfimprove.core.corrections import Setting, instruction_in, is_correction


@pytest.mark.parametrize(
    "text",
    [
        "No, use pnpm.",
        "hmm, that\u2019s not what I asked for",
        "You forgot the migration.",
        "I told you to leave the tests alone",
        "The page still doesn't load",
        "same error",
        "Why did you delete the lock file?",
        "Shouldn't that be in the client?",
        "Please revert that change",
        "Put it in lib/, not src/",
        "Use a queue instead",
    ],
)
def test_denial_blame_doubt_and_replacement_are_corrections(text):
    assert is_correction(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Now add a test for it.",
        "No problem, carry on.",
        "Wait for the build, then deploy.",
        "Don't forget the changelog.",
        "How does the cache work?",
        "Note the new name in the docs.",
        "/review what is still broken",
        "Explain this:\n```\nerror: that is not a file\n```",
        "> you forgot the migration\nDraft a reply to this.",
    ],
)
def test_requests_questions_and_quoted_text_are_not(text):
    assert not is_correction(text)


def test_any_words_that_redirect_a_stopped_agent_are_a_correction():
    for text in ("the staging database", "用 pnpm"):
        assert not is_correction(text)
        assert is_correction(text, Setting.INTERRUPTION)
        assert is_correction(text, Setting.REJECTION)


@pytest.mark.parametrize("text", ["continue", "sorry, go on", "also bump it", "what is that for?"])
def test_resuming_adding_or_asking_after_an_interrupt_is_not(text):
    assert not is_correction(text, Setting.INTERRUPTION)


@pytest.mark.parametrize(
    "text",
    [
        "A teammate wrote:\n<teammate-message id='a'>It is still broken.</teammate-message>",
        "In the next phase, could we use Redis instead?",
        "Add a footer. It should be grey, not black.",
        "Stop the dev server and run the tests.",
        "Nope, that's it. Thank you!",
        "Sorry, my bad, I meant the other branch.",
        "No final do arquivo, coloque uma nota para o time.",
        "But du projet : une API pour les clients",
        "No way! 本当にありがとう",
    ],
)
def test_machines_new_work_own_slips_and_other_languages_words_are_not(text):
    assert not is_correction(text)


@pytest.mark.parametrize(
    "text",
    [
        "That will never work on Windows.",
        "You misread the spec.",
        "Your fix breaks the export.",
        "Stop adding comments",
        "no use the other one",
        "Add the test that you forgot.",
    ],
)
def test_plain_fault_finding_is(text):
    assert is_correction(text)


@pytest.mark.parametrize("text", ["继续", "続けて", "这是什么?"])
def test_resuming_or_asking_in_another_language_is_not(text):
    assert not is_correction(text, Setting.INTERRUPTION)


@pytest.mark.parametrize(
    ("text", "lesson"),
    [
        ("no, we use pnpm here", "We use pnpm here."),
        ("never edit the lock file, I told you!", "Never edit the lock file."),
        ("No, that's wrong", ""),
        ("don't you see it?", ""),
        ("use that one", ""),
    ],
)
def test_only_an_order_that_stands_by_itself_is_a_lesson(text, lesson):
    assert instruction_in(text) == lesson
