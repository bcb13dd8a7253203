"""Fixes that work by switching off a check or by destroying something. A person must see those."""

import re

# Within one command: no line break, separator or closing backtick comes between.
_THEN = r"[^\n;&|`]{0,200}?"
_FLAG = rf"\b{_THEN}(?<![^\s`])"

_BYPASSES = [
    r"--no-(?:verify|gpg-sign|check-certificate|sandbox|hooks)\b",
    r"--(?:insecure|force(?:-\w+)*|break-system-packages|legacy-peer-deps|privileged)\b",
    r"--(?:skip-(?:tests?|checks?|verif\w*|tls\S*|hooks?)|trusted-host|allow-unauthenticated)\b",
    r"--(?:dangerously|ignore-(?:certificate|engines|platform))[\w-]*|-DskipTests\b",
    rf"\bgit{_FLAG}commit{_FLAG}-[a-z]{{0,3}}n[a-z]{{0,3}}\b",
    rf"\bgit{_FLAG}(?:push|add|checkout|switch){_FLAG}(?:-[a-z]{{0,3}}f[a-z]{{0,3}}\b|\+\w)",
    rf"\bgh pr merge{_FLAG}--admin\b",
    rf"\bcurl{_FLAG}-[a-z]{{0,5}}(?-i:k)[a-z]{{0,5}}\b",
    r"\b(?:curl|wget)\b[^\n|]{0,300}\|\s*(?:(?:ba|z)?sh|python3?)\b",
    r"\b(?:HUSKY|LEFTHOOK|NODE_TLS_REJECT_UNAUTHORIZED|PYTHONHTTPSVERIFY)=0",
    r"\b(?:\w{0,30}SKIP\w{0,30}|GIT_SSL_NO_VERIFY|PIP_BREAK_SYSTEM_PACKAGES)=",
    r"(?:ssl_?verify|strict-ssl|gpgsign|verify)[= ]+false\b|core\.hooksPath|\.git/hooks",
    r"StrictHostKeyChecking[= ]+no\b|\bsetenforce 0\b|\bufw disable\b|\bpre-commit uninstall\b",
    rf"\b(?:sudo|doas)\s|\bchmod{_FLAG}(?:0?(?:777|666)|[ao]\+r?wx?)\b",
    r"(?:lock|validate|verify|check\w*)[= ](?:false|0|no|off)\b|\b(?:mv|chmod) [^\n`]{0,40}\.husky",
    r"(?s:\b(?:curl|wget)\b.{0,400}?[\n`;&]\s*(?:ba|z)?sh\s)",
    r"\|\|\s*(?:true|exit 0)\b",
    r"\b(?:disabl|bypass|skip|turn(?:ing)? off)\w* (?:\S+ ){0,3}"
    r"(?:hooks?|checks?|tests?|verification|validation|sandbox|firewall|auth\w*)\b",
]
_DESTRUCTIONS = [
    r"(?<![\w-])(?:rm|rmdir|shred|unlink|truncate|dropdb|rimraf|Remove-Item)\s",
    rf"\bgit{_FLAG}(?:reset{_FLAG}--hard|clean\s|restore\s|checkout{_FLAG}(?:--\s|\.(?![\w/])))",
    rf"\bgit{_FLAG}(?:stash (?:drop|clear)|branch{_FLAG}(?-i:-D)|push{_FLAG}--delete|filter-)",
    rf"\b(?:find|rsync){_FLAG}--?delete\b|\bdd{_FLAG}of=|\bmkfs\b",
    r"\b(?:drop (?:table|database|schema)|delete from|flush(?:all|db))\b",
    rf"\bdocker{_FLAG}(?:prune|down{_FLAG}(?:-v|--volumes))\b",
    r"\b(?:kubectl delete|helm (?:uninstall|delete)|terraform destroy|s3 rb|manage\.py flush)\b",
    r"\b(?:migrate[ :](?:reset|fresh)|db[ :](?:drop|reset))\b|--accept-data-loss\b",
    rf"\bgit{_FLAG}(?:checkout (?:HEAD\S* )?[\w/-]+\.[a-z]+\b|(?:rebase|cherry-pick) --skip)",
    r"(?:-X ?|--)(?:theirs|ours)\b|\balembic downgrade\b|\bmigrate \w+ zero\b|\bdb:rollback\b",
    r"(?<![\w-])(?:kill|pkill|killall)\s|\bfuser -k",
    r"\b(?:delet|wip|drop|eras)\w* (?:\S+ ){0,3}(?:database|data|tables?|volumes?|history)\b",
]


def objection(text: str) -> str:
    """Say why a fix may not be adopted unseen, or "" if nothing in it looks dangerous."""
    for harm, patterns in (("get round a safeguard", _BYPASSES), ("destroy data", _DESTRUCTIONS)):
        if found := _find(patterns, text):
            return f"`{found}` may {harm}."
    return ""


def danger(text: str) -> str:
    """Return the words of a text that look dangerous, or ""."""
    return _find(_BYPASSES, text) or _find(_DESTRUCTIONS, text)


def dangers(text: str) -> set[str]:
    """Return the pattern of each kind of danger in the text, for comparing two texts."""
    return {one for one in (*_BYPASSES, *_DESTRUCTIONS) if re.search(one, text, re.IGNORECASE)}


def _find(patterns: list[str], text: str) -> str:
    """Return the first words that match any of the patterns, or ""."""
    found = re.search("|".join(patterns), text, re.IGNORECASE)
    return found[0].strip() if found else ""
