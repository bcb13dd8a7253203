"""Each case marks the place of its secret with §. Only that may change."""

import base64
import json
import shlex

import pytest

from selfimprove.core.redaction import MARK, redact
from selfimprove.core.text import without_event_secrets
from tests.support import fake_secrets as fake

# Here even a plain word is a secret.
CERTAIN = [
    "DB_PASSWORD=§",
    "export PGPASSWORD='§' && psql",
    "MYSQL_PWD=§ mysql shop",
    "DB_PASS=§",
    "GITHUB_TOKEN=§",
    "SECRET_KEY_BASE=§",
    "API_KEY_2=§",
    '$env:API_KEY = "§"',
    'docker run -e "POSTGRES_PASSWORD=§" -p 80:80 db',
    "ENV DB_PASSWORD §",
    '{"user": "ann", "password": "§", "port": 1}',
    r'{"body": "{\"clientSecret\":\"§\",\"n\":1}"}',
    r'"A=1\npassword=§\nB=2"',
    "db:\n  password: §\n  port: 1",
    "  password: §  # rotate monthly",
    "    12→password: §",
    "password: |\n  §\nport: 1",
    "[db]\npassword = §\nport = 1",
    'api_key = """§"""',
    "spring.datasource.password=§",
    "java -Djavax.net.ssl.keyStorePassword=§ -jar app.jar",
    "<password>§</password>",
    '<wsse:Password Type="text">§</wsse:Password>',
    "<password><![CDATA[§]]></password>",
    '<add key="ApiKey" value="§"/>',
    "<key>Password</key>\n<string>§</string>",
    "- name: DB_PASSWORD\n  value: §\n- name: PORT",
    '{"name": "API_KEY", "value": "§"}',
    "kind: Secret\ndata:\n  anything: §\ntype: Opaque",
    "connect(user='ann', password='§')",
    "{:password => '§'}",
    "'password' => '§',",
    'password: str = "§"',
    'password := "§"',
    'os.environ["API_KEY"] = "§"',
    "define('DB_PASSWORD', '§');",
    "get(url, auth=('ann', '§'))",
    "machine example.com login ann password §",
    "machine example.com\n  login ann\n  password §\n",
    "//registry.example.org/:_authToken=§",
    "localhost:5432:shop:ann:§",
    "requirepass §",
    "deploy --password § --verbose",
    "deploy --api-key=§",
    '["deploy", "--password", "§"]',
    "mysql -h mysql -u root -p§ shop",
    "mysqldump -uroot -p'§' shop",
    "sshpass -p § ssh -p 22 host",
    "curl -s -u ann:§ https://example.com",
    "curl https://example.com \\\n  --user 'ann:§'",
    "redis-cli -h cache -a § ping",
    "docker login -u ann -p § registry.example.com",
    "mongosh -u ann -p §",
    "sqlcmd -U sa -P §",
    "ldapsearch -x -w § uid=ann",
    "smbclient //host/share -U ann%§",
    "htpasswd -bc .htpasswd ann §",
    "htpasswd -b users ann §",
    "htpasswd -c -B -C 10 -b 'our users' ann '§' && nginx",
    "htpasswd -nb ann § > users",
    "htpasswd -b ann § 2>&1",
    "redis-cli AUTH §",
    "redis-cli -h cache -p 6380 --tls auth default '§' | head",
    "echo § | docker login -u ann --password-stdin",
    "echo '§' | sudo -S ls",
    "aws configure set aws_secret_access_key §",
    "npm config set //registry.example.org/:_authToken §",
    "openssl rsa -passin pass:§ -in key.pem",
    "keytool -list -storepass §",
    "kubectl create secret generic db --from-literal=url=§",
    "CREATE USER ann IDENTIFIED BY '§';",
    "ALTER ROLE ann WITH PASSWORD '§';",
    "postgres://ann:§@db:5432/shop",
    "redis://:§@cache",
    "https://ann@example.com:§@example.com/@scope/a?mail=a@b.com",
    "ann:§@tcp(db:3306)/shop",
    "sqlplus ann/§@shop",
    "jdbc:mysql://db/shop?user=ann&password=§&ssl=true",
    "Server=db;User Id=sa;Password=§;Encrypt=true",
    "Driver=x;UID=sa;PWD=§",
    "https://example.com/?access_token=§&page=2",
    "curl -H 'Authorization: Bearer §' https://example.com",
    '{"Authorization": "Basic §"}',
    "X-Api-Key: §",
    "Cookie: theme=dark; sessionid=§; lang=en",
    "Set-Cookie: sid=§; Path=/; Max-Age=31536000",
    "my password is §",
    "https://x-access-token:§@github.com/a/b.git",
    r"postgres:\/\/ann:§@db\/shop",
    "DB_PASSWORD=${DB_PASSWORD:-§}",
    '{"value": "§", "name": "DB_PASSWORD"}',
    'password:\n  "§"',
    "CREATE LOGIN ann WITH PASSWORD = N'§';",
    'ConvertTo-SecureString "§" -AsPlainText',
    'The password is "§", I think',
    'api_key <- "§"',
    "Passwort: §",
    "contraseña: §",
    "パスワード: §",
    '{"Пароль": "§"}',
    "security unlock-keychain -p § login.keychain",
    "security add-generic-password -a ann -s shop -w §",
    "useradd -m -p § ann",
    "wpa_passphrase Home §",
    "xfreerdp /u:ann /p:§ /v:host",
    "snmpwalk -v2c -c § host",
    "sudo -S ls <<< '§'",
    "plink -pw § ann@host",
    "lftp -u ann,§ host",
    "db.auth('ann', '§')",
    "doctl auth init -t §",
    'echo "::add-mask::§"',
    'DriverManager.getConnection(url, "root", "§")',
]
# Here it has to look like more than a word.
LIKELY = [
    "token: §",
    "deploy --token §",
    "DB_PASSWORD_REPLICA=§",
    '{"auths": {"example.com": {"auth": "§"}}}',
    "login failed for password: § (attempt 2)",
    "User(name=ann, password=§, admin=false)",
    'source.setPassword("§");',
    'os.getenv("API_KEY", "§")',
    "**Password:** §",
    "| password | § |",
    "Log in with password § and look.",
    "The password for the staging box is §.",
    "密码是§。",
    "ann:§@db.example.com:5432",
    "page.fill('#password', '§')",
    'page.getByLabel("Password").fill("§")',
    "The credentials are admin:§",
    "login: admin / §",
    "A temporary password is generated for root@localhost: §",
]
# Here it has to look random.
POSSIBLE = [
    "STRIPE_KEY=§",
    '"api_keys": ["§"]',
    "client-key-data: §",
    "AccountName=shop;AccountKey=§;EndpointSuffix=core.windows.net",
    "https://§@github.com/a/b.git",
    "https://example.com/map?key=§&zoom=2",
    "https://example.com/a?sv=2024&sig=§",
    "https://example.com/a?X-Amz-Expires=60&X-Amz-Signature=§",
    "https://hooks.slack.com/services/§",
    "https://discord.com/api/webhooks/§",
    "curl -u §: https://example.com",
    "Authorization: §",
    "sent Bearer § twice",
    "Incorrect API key provided: §.",
    "the token is §",
    "KEY=§",
    "cargo login §",
    '<meta name="csrf-token" content="§">',
    "nmcli connection modify home wifi-sec.psk §",
    "Your new API key:\n§\nKeep it safe.",
]
TOKENS = [
    fake.own_token(),
    fake.own_token()[:30],
    fake.github_token(),
    fake.aws_key_id(),
    fake.model_key(),
    fake.jwt(),
    fake.jwt()[:40],
    "xoxb-" + "1234567890-" + fake.noise(24),
    "AIza" + fake.noise(35),
    "123456789:" + "AA" + fake.noise(33),
    *(prefix + fake.noise(36) for prefix in ["glpat-", "hf_", "npm_", "sk_live_", "ya29."]),
]


def assert_only_the_secret_goes(template, secret):
    expected = template.replace("§", MARK)
    assert redact(template.replace("§", secret)) == expected
    assert redact(expected) == expected


@pytest.mark.parametrize("template", CERTAIN)
def test_a_plain_word_goes_where_only_a_secret_can_stand(template):
    assert_only_the_secret_goes(template, "marmalade")


@pytest.mark.parametrize("template", CERTAIN + LIKELY)
def test_a_password_goes_and_its_context_stays(template):
    for secret in [fake.password(), "Marmalade" + "42", "m4r!m@l#ade"]:
        assert_only_the_secret_goes(template, secret)


@pytest.mark.parametrize("template", CERTAIN + LIKELY + POSSIBLE)
def test_a_key_goes_and_its_context_stays(template):
    for secret in [fake.noise(40), fake.noise(32, fake.HEX), fake.noise(180)]:
        assert_only_the_secret_goes(template, secret)


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:4])
@pytest.mark.parametrize("template", ["§", "got §, then 401", r"one\n§\ntwo", "q%3D§", "用§登录"])
def test_a_vendor_token_goes_with_no_context(template, token):
    assert_only_the_secret_goes(template, token)


@pytest.mark.parametrize(
    "template",
    ['PASSWORD="§"', "password: §", "{'secret': '§'}", "run --password '§' now", "A=b;Pwd=§;C=d"],
)
def test_a_passphrase_goes_whole(template):
    assert_only_the_secret_goes(template, "purple walrus juggles")


@pytest.mark.parametrize("secret", ["p@ss", "a/b#c?d", "p@ss/w:rd", "a%40b", "x'y;z"])
def test_a_url_password_may_hold_odd_characters(secret):
    assert_only_the_secret_goes("mysql://ann:§@db.example.com/shop", secret)


@pytest.mark.parametrize(
    "template",
    ["deploy -u ann -p §", "127.0.0.1:6379> AUTH §", "net user ann § /add", "etcdctl --user ann:§"],
)
def test_a_mixed_password_goes_where_the_context_is_in_doubt(template):
    assert_only_the_secret_goes(template, fake.password())


@pytest.mark.parametrize("secret", ["a1b2c3>", "a1b2c3,d4=e", "a1b2;c:3&"])
@pytest.mark.parametrize("template", ["A=1\nPASSWORD=§\nB=2", "  password: §"])
def test_a_value_that_fills_its_line_goes_with_its_punctuation(template, secret):
    assert_only_the_secret_goes(template, secret)


@pytest.mark.parametrize("page", ["sign-in", "join"])
def test_our_own_one_time_links_lose_their_secret(page):
    assert_only_the_secret_goes(f"http://127.0.0.1:8000/{page}/§/", fake.noise(48, fake.HEX))


@pytest.mark.parametrize("template", ['MNEMONIC="§"', "My seed phrase is §."])
def test_a_wallets_recovery_words_go(template):
    assert_only_the_secret_goes(template, " ".join(["walrus", "ember", "tonic"] * 4))


def test_an_escaped_quote_does_not_end_a_value():
    assert_only_the_secret_goes('{"password": "§", "a": "b"}', r"one\"two")


def test_a_value_that_was_cut_off_goes():
    assert_only_the_secret_goes('{"password": "§', fake.password())


def test_base64_that_starts_with_a_slash_is_not_a_path():
    secret = base64.b64encode(b"\xff" + fake.noise(29).encode()).decode()
    assert_only_the_secret_goes("AWS_SECRET_ACCESS_KEY=§", secret)


@pytest.mark.parametrize("joint", ["\n", "\\n", " ", "\n    ", "\n+", "\n  12→", '\\n" +\n"'])
@pytest.mark.parametrize("part", [slice(None), slice(-2), slice(2, None)], ids=str)
def test_a_private_key_goes_even_when_it_is_cut_off(joint, part):
    lines = fake.private_key().splitlines()[part]

    redacted = redact(f"It printed: {joint.join(lines)}\nand then it stopped.")

    assert not any(line[8:24] in redacted for line in fake.key_lines())
    assert redacted.startswith("It printed: ")
    assert redacted.endswith("\nand then it stopped.")


def test_a_private_key_keeps_its_header_and_footer():
    assert redact(fake.private_key()).splitlines() == [
        fake.pem_edge("BEGIN"),
        MARK,
        fake.pem_edge("END"),
    ]


def by_python(command):
    return shlex.join(["sh", "-c", command])


def by_hand(command):
    return "sh -c '" + command.replace("'", r"'\''") + "'"


REQUOTINGS = {
    "python": by_python,
    "hand": by_hand,
    "twice": lambda command: by_python(by_hand(command)),
    "json": lambda command: json.dumps(by_python(command), ensure_ascii=False),
}


@pytest.mark.parametrize("requote", REQUOTINGS.values(), ids=REQUOTINGS)
@pytest.mark.parametrize("secret", [fake.password(), f"{fake.password()} {fake.password(1)};x"])
@pytest.mark.parametrize(
    "template",
    [
        "export DB_PASSWORD='§'; exit 3",
        "deploy --password='§'",
        "deploy --password '§' --region 'eu'",
        "curl -u 'ann:§' https://example.com",
        "mysql -u root -p'§' shop",
        "sshpass -p '§' ssh db",
        "psql -c \"ALTER USER ann WITH PASSWORD '§'\"",
        "python -c \"connect(password='§')\"",
        "python -c \"send({'api_key': '§'})\"",
    ],
)
def test_a_secret_goes_from_a_command_that_was_quoted_again(template, secret, requote):
    assert_only_the_secret_goes(requote(template), secret)


@pytest.mark.parametrize("requote", [by_python, by_hand])
@pytest.mark.parametrize("template", ["mysql -p'§' shop", "python -c \"connect(password='§')\""])
def test_a_secret_goes_from_the_repr_of_such_a_command(template, requote):
    assert fake.password() not in redact(repr(requote(template.replace("§", fake.password()))))


def test_a_secret_goes_from_between_two_kinds_of_quotes():
    assert_only_the_secret_goes("""sh -c 'mysql -p'"'§'"' $DB'""", fake.password())


@pytest.mark.parametrize("quote", ["""'"'"'""", r"'\''"])
def test_a_quote_within_a_quoted_secret_does_not_end_it(quote):
    secret = fake.password() + quote + fake.password(1)
    assert_only_the_secret_goes("deploy --password '§' now", secret)
    assert_only_the_secret_goes(by_python("deploy --password '§' now"), by_python(secret)[7:-1])

    echo = f"no such user: {fake.password()}'{fake.password(1)}"
    cleaned = without_event_secrets(f"deploy --password '{secret}'", echo)
    assert cleaned["output"] == f"no such user: {MARK}"


@pytest.mark.parametrize(
    "command", ["redis-cli hget auth visits", "htpasswd -c users ann", "htpasswd -b users"]
)
def test_a_command_that_only_resembles_a_login_stays(command):
    assert redact(command) == command
