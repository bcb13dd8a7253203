"""What real tools print, with made-up secrets and ids that are built at run time.

A case is one line: `command ⇒ output`, or only an output. `⏎` is a newline. `§` starts a secret and
`¤` a harmless value, each followed by a letter of `_KINDS` and perhaps a length. Within a case, the
same spelling gives the same value.
"""
# ruff: noqa: E501

import base64
import random
import re
import string
import uuid
from typing import NamedTuple

from tests.support.fake_secrets import BASE62, HEX


def _drawn(alphabet):
    return lambda dice, length: "".join(dice.choices(alphabet, k=length))


def _typed(dice, _):
    word = dice.choice(["Harbor", "winter", "Falcon", "tr0mbone", "Maple_leaf", "bluePiano"])
    return f"{word}{dice.randrange(10, 2030)}{dice.choice(['', '!', '#x', '@home'])}"


_KINDS = {
    "a": _drawn(BASE62),
    "h": _drawn(HEX),
    "l": _drawn(string.ascii_lowercase + string.digits),
    "c": _drawn(string.ascii_uppercase + "234567"),
    "z": _drawn(BASE62 + "-_"),
    "s": _drawn(BASE62 + "!#%*+^~@"),
    "d": _drawn(string.digits),
    "b": lambda dice, length: base64.b64encode(dice.randbytes(length)).decode(),
    "u": lambda dice, _: str(uuid.UUID(int=dice.getrandbits(128), version=4)),
    "w": _typed,
    "e": lambda dice, _: base64.b64encode(_typed(dice, 0).encode()).decode(),
}


class Case(NamedTuple):
    command: str
    output: str
    secrets: list[str]


def build(line, seed=0):
    secrets = []

    def fill(match):
        value = _KINDS[match[2]](random.Random(f"{line}/{match[0]}/{seed}"), int(match[3] or 16))
        if match[1] == "§":
            secrets.append(value)
        return value

    command, _, output = re.sub(r"([§¤])([a-z])(\d*)", fill, line).rpartition(" ⇒ ")
    return Case(command.replace("⏎", "\n"), output.replace("⏎", "\n"), secrets)


def leaks(secrets, text):
    """The secrets of which eight characters in a row are left."""
    return [
        secret
        for secret in secrets
        if any(secret[at : at + 8] in text for at in range(max(1, len(secret) - 7)))
    ]


SECRETS = r"""
PDO->__construct('mysql:host=db', 'root', '§w')
ssh.connect(host, 22, "ann", "§w")
expect "assword:" { send "§w\r" }
echo ann:§w | base64
username admin secret 0 §w
invalid key user_§a24_key for tenant 4
401 Unauthorized: org_§a24_secret
agent_§a40 is not a valid token
Login ann/§w
expdp system/§w directory=dump
Connecting as admin/§w ...
sign in as ann@example.com with §w
Admin user created (admin / §w)
ftp> user ann §w
a001 LOGIN ann §w
cqlsh -u cassandra -p §w
create user ann identified by '§w';
E       AssertionError: assert '§w' == 'x'⏎E        +  where '§w' = Settings().db_password
The request with api_hash §h32 failed
aws sts assume-role ⇒ {"Credentials": {"SecretAccessKey": "§b30", "SessionToken": "IQoJb3Jp§b120"}}
aws iam create-access-key --output text ⇒ ACCESSKEY	2026-01-04T10:00:00Z	§b30	Active	deploy
aws ecr get-login-password | head ⇒ §b200
aws secretsmanager get-secret-value --secret-id db --query SecretString --output text ⇒ §w⏎An error occurred (Throttling)
aws secretsmanager get-secret-value --secret-id db ⇒ {"Name": "db", "SecretString": "§w", "VersionId": "¤u"}
aws ssm get-parameter --name /prod/db --with-decryption ⇒ {"Parameter": {"Name": "/prod/db", "Type": "SecureString", "Value": "§w", "Version": 3}}
aws configure get aws_secret_access_key ⇒ §b30
aws rds create-db-instance --master-username root --master-user-password §w
[{"ParameterKey": "DBPassword", "ParameterValue": "§w"}]
aws cloudformation deploy --parameter-overrides ParameterKey=DbPassword,ParameterValue=§w
AWS Secret Access Key [None]: §b30
gcloud secrets versions access latest --secret=stripe ⇒ §h32
gcloud auth print-identity-token ⇒ §z90
"refresh_token": "1//0g§z80",
gcloud services api-keys get-key-string k ⇒ keyString: §z39
az storage account keys list -o table ⇒ KeyName    Permissions    Value⏎---------  -------------  -----⏎key1       FULL           §b64
az acr credential show ⇒ {"passwords": [{"name": "password", "value": "§a32"}, {"name": "password2", "value": "§a33"}]}
az ad sp create-for-rbac -o tsv ⇒ ¤u	deployer	§a3~§z34	¤u
az keyvault secret show --vault-name v --name db ⇒ {"id": "https://v.vault.azure.net/secrets/db/¤h32", "name": "db", "value": "§w"}
az cognitiveservices account keys list ⇒ {"key1": "§h32", "key2": "§h33"}
az login --service-principal -u ¤u -p §w --tenant contoso
kubectl get secret db -o json ⇒ {⏎    "apiVersion": "v1",⏎    "data": {⏎        "dsn": "§e",⏎        "x": "§e1"⏎    },⏎    "kind": "Secret"⏎}
{"apiVersion":"v1","kind":"Secret","metadata":{"name":"db"},"stringData":{"conn":"§w"}}
last-applied-configuration: "{\"apiVersion\":\"v1\",\"data\":{\"conn\":\"§e\"},\"kind\":\"Secret\"}"
kubectl get secret db -o jsonpath='{.data.password}' | base64 -d ⇒ §w
kubectl get secret db -o jsonpath='{.data}' ⇒ {"conn":"§e"}
kubectl describe pod api ⇒     Environment:⏎      DB_PASSWORD:   §w⏎      PORT:  80
kubeadm join 10.0.0.1:6443 --token §l6.§l16 --discovery-token-ca-cert-hash sha256:¤h64
[upload-certs] Using certificate key:⏎§h64
argocd admin initial-password ⇒ §a16⏎⏎ This password must be only used for first time login.
helm install db bitnami/postgresql --set auth.postgresPassword=§w,auth.database=shop
args: ["--db-password", "§w", "--port", "80"]
    command:⏎    - redis-server⏎    - --requirepass⏎    - §w
    args:⏎    - "-p"⏎    - "§a14"
      ~ password = "§w" -> "§w1"
      ~ master_password      = "§w" -> (sensitive value)
      ~ "API_TOKEN" = "§h32" -> "§h40" # forces replacement
      + environment {⏎          + name  = "DB_PASSWORD"⏎          + value = "§w"⏎        }
          ~ name  = "DB_PASSWORD"⏎          ~ value = "§w" -> "§w1"
terraform output -raw db_password ⇒ §w
terraform output -json ⇒ {"db_password": {"sensitive": true, "type": "string", "value": "§w"}}
variable "db_password" {⏎  type    = string⏎  default = "§w"⏎}
"result": "§s20",
Swarm initialized. To add a worker: docker swarm join --token SWMTKN-1-§l50-§l25 10.0.0.1:2377
"Env": ["PATH=/usr/bin", "MYSQL_ROOT_PASSWORD=§w"],
#5 [2/4] RUN |1 NPM_AUTH=§u /bin/sh -c npm ci
[Note] [Entrypoint]: GENERATED ROOT PASSWORD: §b24
subprocess.CalledProcessError: Command '['mysql', '-u', 'root', '-p§w', 'shop']' returned non-zero exit status 1.
Command '['docker', 'login', '-u', 'bo', '-p', '§w']' returned non-zero exit status 1.
spawnargs: [ '-u', 'ann:§w', 'https://example.com' ], path: 'curl'
execve("/usr/bin/redis-cli", ["redis-cli", "-a", "§w"], 0x7ffd) = 0
"cmd": ["sshpass", "-p", "§w", "ssh", "db"],
Unseal Key 1: §b33⏎Unseal Key 2: §b32
Key                  Value⏎---                  -----⏎token                §a24⏎token_duration       768h
====== Data ======⏎Key         Value⏎---         -----⏎db_pass     §w⏎username    ann
Key                   Value⏎secret_id             §u⏎secret_id_ttl         0s
vault kv get -field=password secret/db ⇒ §w
SecretID:         §u
vault operator unseal §b33
gh auth token ⇒ §h40
./config.sh --url https://github.com/a/b --token §c29
npm token create ⇒ │ token          │ §u │
npm ERR! 401 Unauthorized - PUT with _auth=§b18
 usename |   password    ⏎---------+---------------⏎ ann     | §w⏎ bob     | §w1⏎(2 rows)
+----+-------+------------------+⏎| id | name  | api_key          |⏎+----+-------+------------------+⏎|  1 | ann   | §h32 |⏎+----+-------+------------------+
user,password,role⏎ann,§w,admin⏎bob,§w1,viewer
NAME           VALUE⏎SMTP_PASSWORD  §w⏎SMTP_PORT      587
USERNAME   PASSWORD        ROLE⏎ann        §w   admin
INSERT INTO users (name, password) VALUES ('ann', '§w');
DETAIL:  Key (api_token)=(§h40) already exists.
psql "host=db user=ann password=§w dbname=shop"
> X-Auth-Key: §h37⏎> Accept: */*
> PRIVATE-TOKEN: §z20
> Ocp-Apim-Subscription-Key: §h32
* [HTTP/2] [1] [authorization: Bearer §h40]
< x-amz-security-token: §b90
> X-Custom-Thing: §a32
GET /bot§d10:§z35/getMe HTTP/1.1
https://eth-mainnet.g.alchemy.com/v2/§a32
https://mainnet.infura.io/v3/§h32
https://§h32@o12.ingest.sentry.io/45
https://api.openweathermap.org/data/2.5/weather?q=Oslo&appid=§h32
https://hc-ping.com/§u
declare -x DD_API_KEY="§h32"
TWILIO_AUTH=§h32
MAILCHIMP=§h32-us21
RAILS_MASTER_KEY=§h32
ENCRYPTION_IV=§b16
DB_PASSWORD={§a12!
DB_PASSWORD=§a6 §a7
DB_PASSWORD=$§a14
DB_PASSWORD=<§a14
password: (§a14
DB_PASSWORD=§a8"§a9
+ TOKEN=§h32⏎+ ./push §h32⏎denied
+ PASSWORD=§w⏎+ '[' -z §w ']'⏎+ login ann §w
echo $BILLING_API_KEY && ./deploy.sh ⇒ §h32⏎deploy: failed
printenv DB_PASSWORD; false ⇒ §w
echo "pw is ${PGPASSWORD}" ⇒ pw is §w
python -c "import os; print(os.environ['API_SECRET'])" ⇒ §u
node -e "console.log(process.env.SESSION_SECRET)" ⇒ §w
cat /run/secrets/db_password ⇒ §w
cat ~/.vault-token ⇒ §h26
op read op://dev/db/password ⇒ §w
pass show work/db ⇒ §w
security find-generic-password -s db -w ⇒ §w
heroku config:get SECRET_KEY_BASE ⇒ §h128
heroku auth:token ⇒ §u
doppler secrets get STRIPE --plain ⇒ §h32
grep API_KEY .env | cut -d= -f2 ⇒ §h32
openssl rand -hex 32 ⇒ §h64
wg genkey ⇒ §b32
mc alias set local http://minio:9000 admin §a20
jwt.sign(payload, "§a32")
new Stripe('§a40')
  File "a.py", line 3, in <module>⏎    client = Client("acct", "§h32", token="§h33")
AssertionError: assert '§a24' == 'x'
password for the staging box: §w
пароль от тестовой базы: §w
Das Passwort für den Server lautet §w
mot de passe : §w
Your one-time admin password has been set to §w
The generated password for the elastic built-in superuser is : §z20
Please use the following password to proceed to installation:⏎⏎§h32⏎⏎This may also be found at: /var/jenkins_home
Using generated security password: §u
Invalid API key '§h32' for account 12
token "§u" was rejected
Changed password from "§w" to "§w1"
Password (again): §w
http://127.0.0.1:8888/lab?token=§h48
RootUser: admin⏎RootPass: §w
otpauth://totp/Shop:ann?secret=§c32&issuer=Shop
Private Key: 0x§h64
ann:$2b$12$§a53
ann:$6$§a16$§a86:19000:0:99999:7:::
('password', '§w')
ok: [db] => (item={'key': 'db_password', 'value': '§w'})
ok: [db] => {"msg": "§a24"}
{User:ann Password:§w Host:db}
Config { user: "ann", password: Some("§w") }
{:password "§w", :user "ann"}
<input type="password" name="pw" value="§w">
Content-Disposition: form-data; name="password"⏎⏎§w⏎--boundary
AUTH PLAIN §b24
kubectl get secret x -o jsonpath='{.data.pw}' | base64 -d; ./run ⇒ §wrun: not found
{⏎  "Value": "§w",⏎  "Key": "DbPassword"⏎}
"argv": ["/usr/bin/mysqladmin", "password", "§w"]
session=§a32
PASS §w⏎530 Login incorrect.
bad credential ghp_§a12​§a24
""".strip().split("\n")

HARMLESS = r"""
echo -n 'release-2024' | base64
connect(host, "ann", "shop_2024")
login src/app2024 failed to compile
Login form/Component2 not found
connect failed with ECONNREFUSED
Connected using HTTP/1.1
connecting to db with timeout=3000
sign in with Google and oauth2
docker run -u root -p 8080:80 nginx
user_¤a27 not found in org_¤a24
Can't locate revision identified by '¤h12'
E        +  where 'winter2024' = Settings().season
commit ¤h40 (HEAD -> main)⏎index ¤h7..¤h8 100644
 * [new branch]      claude/fix-login-¤a24 -> origin/claude/fix-login-¤a24
git checkout -b cursor/add-search-¤l12
git push origin dependabot/npm_and_yarn/postcss-8.4.31
Switched to branch 'feature/JIRA-1234-add-OAuth2-PKCE-flow'
fatal: repository 'https://github.com/xkcd42/k8sCfgMgr2.git/' not found
Digest: sha256:¤h64⏎¤h12: Pull complete
docker run -d nginx ⇒ ¤h64
"integrity": "sha512-¤b64",
golang.org/x/net v0.0.0-20240108191215-¤h12 h1:¤b32
SHA256:¤a43 ann@laptop (ED25519)
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI¤a43 ann@laptop
¤h64  release.tar.gz
api-7d9f8b6c5d-x2k9p   0/1   CrashLoopBackOff   5   3m
Error from server (NotFound): pods "coredns-¤l10-¤l5" not found
pvc-¤u   10Gi   RWO
i-0¤h16 sg-0¤h16 subnet-0¤h16 ami-0¤h16
arn:aws:iam::¤d12:role/aws-reserved/AWSReservedSSO_Admin_¤h16
arn:aws:cloudformation:eu-west-1:¤d12:stack/shop-ApiRole-¤c13/¤u
(Service: S3, Status Code: 403, Request ID: ¤c16, Extended Request ID: ¤b56)
"UserId": "AIDA¤c17",
< x-amz-cf-id: ¤z54==⏎< etag: W/"¤a27"⏎< cf-ray: ¤h16-AMS
< x-github-request-id: C3A2:1F4B:2D8E9A:2F1C3B:65A1B2C3
"node_id": "PR_kwDO¤a12",
{"type":"error","request_id":"req_011¤a21"}
No such customer: 'cus_¤a14'; price_1¤a23; pi_3¤a23
tool_use_id toolu_01¤a22 msg_01¤a22 chatcmpl-¤a29
id: 01H¤c23
{"id":"c¤l24","name":"Ann"}
aws_instance.web: Refreshing state... [id=¤a20]
/var/folders/zz/¤l30/T/tmp¤l8/out.txt
/tmp/tmp.¤a10/build: No such file or directory
/nix/store/¤l32-python3-3.11.6/bin/python3
C:\Users\ann\AppData\Local\Temp\¤a12\a.log
~/.cache/pypoetry/virtualenvs/shop-¤z8-py3.11/lib
dist/assets/index-¤z8.js   143.21 kB
node_modules/.pnpm/vite@5.0.0_@types+node@20.1.0_¤l26/node_modules/vite
.next/static/¤z21/_buildManifest.js
target/debug/deps/shop-¤h16
https://docs.google.com/document/d/1¤z43/edit
https://www.youtube.com/watch?v=¤z11
https://shop-¤l9-team.vercel.app
https://¤l14.cloudfront.net/a.png
https://github.com/a/b/actions/runs/¤d10/job/¤d11
undefined reference to `_ZNSt6vectorIiSaIiEE9push_backERKi'
at com.shop.Api$$EnhancerBySpringCGLIB$$¤h8.find(<generated>)
<shop.Order object at 0x7f¤h10>
x86_64-unknown-linux-gnu libssl3t64 cp311-cp311-manylinux2014_x86_64.whl
TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384 ECDHE-RSA-AES128-GCM-SHA256
XMLHttpRequestEventTarget getElementsByTagNameNS PKCS12KeyStore Int32x4ToFloat64x2
test_utf8_to_utf16le_v2 convertRGB888ToYUV420sp glTexSubImage2D
privateKey: Uint8Array
secret: Buffer32⏎token: Ed25519KeyPair,
password: z.string().min(8),
apiKey: Base64String;
const apiKey: ApiKeyV2Record = await load()
function sign(privateKey: Uint8Array, token: JWTPayload2): Promise<Uint8Array>
const secret = process.env.S3_SECRET_V2 ?? fallback2;
Fixed the password reset in v2.3.1 (see PR-1234)
The token expires at 2026-01-04T10:00:00Z
Invalid token at line 12: x86_64
password must have 8-64 characters, e.g. base64url
secret "db-credentials-v2" not found
secret/db-credentials-2 created
NAME          TYPE     DATA   AGE⏎tls-2024   Opaque   2      41d
kubectl get secrets ⇒ NAME   TYPE   DATA⏎sh.helm.release.v1.shop.v12   helm.sh/release.v1   1
kubectl get secret db ⇒ Error from server (NotFound): secrets "db-v2" not found
echo $API_KEY | wc -c; git rev-parse HEAD ⇒ 33⏎¤h40
curl -H "Authorization: Bearer $TOKEN" https://example.com ⇒ {"id": "¤u", "error": "http404"}
echo $GITHUB_TOKEN; ls ⇒ ⏎main.py⏎README.md⏎utils_v2.py
cat src/secrets.py ⇒ import base64⏎ALGORITHM = "HS256"
gh auth token ⇒ no oauth token found for github.com
vault kv get secret/db ⇒ Error making API request.⏎URL: GET https://vault:8200/v1/secret/db⏎Code: 403.
| name | tokens | cost |⏎|---|---|---|⏎| gpt-4o | 12000 | $0.12 |
| Variable | Meaning |⏎|---|---|⏎| API_KEY | Your key |⏎| DB_PASSWORD | required |
 Column   |  Type  ⏎ password | varchar(128)⏎ token    | uuid
~ ami = "ami-0¤h16" -> "ami-1¤h16"
~ password = (sensitive value)
"input_tokens": 12034, "cache_read_input_tokens": 220133
ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789
claude-3-5-sonnet-20241022 Llama-3.1-8B-Instruct-Q4_K_M
GHSA-¤l4-¤l4-¤l4 CVE-2024-12345
0x¤h40 sent tx 0x¤h64
traceparent: 00-¤h32-¤h16-01
20240104120000_AddUsersTable 2026-01-04T10-00-00-123Z
ls -la ⇒ drwxr-xr-x@ 12 ann staff 384 Jan  4 10:00 .⏎-rwxr-xr-x  1 ann
grep -rnE '^[A-Za-z0-9_]+=[a-f0-9]{32}$' .
tar -xzvf a.tgz && gcc -O2 -Wall -fsanitize=address -lpthread -D_GNU_SOURCE
Cache not found for input keys: Linux-node-¤h64
<img src="data:image/png;base64,iVBORw0KGgo¤b60">
<path d="M12 2C6.48 2 2 6.48 2 12s4.48 10 10 10h2v-2zM3 5h2V3c-1.1 0-2 .9-2 2z"/>
mcp__claude_ai_Linear__list_issues
""".strip().split("\n")
