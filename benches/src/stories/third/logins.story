# More products for the plots of logins.

product octoprint
try: http $peer server 5000
try: > POST /api/login | json {"user":"maker","pass":"${json $pw}","remember":true}
visible: breaks 24 $peer server
try: do visible
refuse: < 403 | json {"error":"Incorrect username or password"}
lock: < 429 | json {"error":"3 per 1 minute"}
accept: < 200 | Set-Cookie: session_P5000=${token}; HttpOnly; Path=/ | json {"name":"maker","active":true,"admin":false}
accept: open 40 $peer server

product jellyfin
try: http $peer server 8096
try: > POST /Users/AuthenticateByName | json {"Username":"warden","Pw":"${json $pw}"}
visible: breaks 24 $peer server
try: do visible
refuse: < 401 | text Error processing request.
accept: < 200 | json {"AccessToken":"${sid}","ServerId":"${nonce 32}"}
accept: > GET /Items?api_key=${sid}
accept: < 200 | json {"Items":[],"TotalRecordCount":0}
accept: breaks 40 $peer server

product pi-hole
try: http $peer server
try: > POST /api/auth | json {"password":"${json $pw}"}
visible: breaks 24 $peer server
try: do visible
refuse: < 401 | json {"session":{"valid":false,"totp":false,"sid":null,"validity":-1,"message":"password incorrect"}}
lock: < 429 | json {"error":{"key":"rate_limiting","message":"Rate-limiting login attempts","hint":null}}
accept: < 200 | json {"session":{"valid":true,"totp":false,"sid":"${b64 ${random 16}}","validity":300,"message":"password correct"}}
accept: open 40 $peer server

product zte
try: http $peer server
try: > POST /goform/goform_set_cmd_process | form isTest=false&goformId=LOGIN&password=${url ${b64 $pw}}
visible: breaks 24 $peer server
try: do visible
refuse: < 200 | json {"result":"3"}
accept: < 200 | json {"result":"0"}

product qnap
try: http $peer server 8080
try: > POST /cgi-bin/authLogin.cgi | form user=admin&serviceKey=1&pwd=${url ${b64 $pw}}
visible: breaks 24 $peer server
try: do visible
refuse: < 200 | xml <QDocRoot version="1.0"><authPassed><![CDATA[0]]></authPassed><errorValue><![CDATA[-1]]></errorValue></QDocRoot>
accept: < 200 | xml <QDocRoot version="1.0"><authPassed><![CDATA[1]]></authPassed><authSid><![CDATA[${key}]]></authSid></QDocRoot>
accept: open 40 $peer server

product keycloak
try: http $peer server 8080
try: > POST /realms/home/protocol/openid-connect/token | form client_id=app&grant_type=password&username=warden&password=${url $pw}
visible: breaks 24 $peer server
try: do visible
refuse: < 401 | json {"error":"invalid_grant","error_description":"Invalid user credentials"}
accept: < 200 | json {"access_token":"${jwt}","expires_in":300,"not-before-policy":0}
accept: open 40 $peer server

product laravel
try: http $peer server
try: > POST /login | form _token=${nonce 40}&email=${url ${email}}&password=${url $pw}
visible: breaks 24 $peer server
try: do visible
try: breaks 38 $peer
refuse: < 422 | json {"message":"These credentials do not match our records."}
lock: < 422 | json {"message":"Too many login attempts. Please try again in 58 seconds."}
accept: < 302 | Location: /dashboard | Set-Cookie: laravel_session=${token}; path=/; httponly
accept: open 40 $peer server

product php-panel
try: http $peer server
try: > POST /index.php | form uname=admin&upass=${url $pw}&submit=Enter
visible: breaks 24 $peer server
try: do visible
refuse: < 302 | Location: index.php?err=1
accept: < 302 | Location: main.php

product fritz
try: http $peer server
try: > GET /login_sid.lua?username=warden&response=${nonce 8}-${nonce 32}
try: keeps 24 $peer server
refuse: < 200 | xml <SessionInfo><SID>0000000000000000</SID><Challenge>${nonce 8}</Challenge><BlockTime>0</BlockTime></SessionInfo>
lock: < 200 | xml <SessionInfo><SID>0000000000000000</SID><Challenge>${nonce 8}</Challenge><BlockTime>64</BlockTime></SessionInfo>
accept: < 200 | xml <SessionInfo><SID>${sid}</SID><Challenge>${nonce 8}</Challenge><BlockTime>0</BlockTime></SessionInfo>
accept: open 40 $peer server

product axis
try: http $peer server
try: > GET /axis-cgi/jpg/image.cgi?resolution=640x480 | Authorization: Basic ${b64 root:$pw}
visible: breaks 24/40 $peer server
try: do visible
refuse: < 401 | WWW-Authenticate: Basic realm="AXIS" | html <h1>Unauthorized</h1>
lock: < 403 | html <h1>Forbidden</h1><p>Access blocked after repeated failures.</p>
accept: < 200 | image/jpeg ${jpeg 700}

product zabbix
try: http $peer server
try: > POST /api_jsonrpc.php | json {"jsonrpc":"2.0","method":"user.login","params":{"username":"Admin","password":"${json $pw}"},"id":1}
visible: breaks 24 $peer server
try: do visible
refuse: < 200 | json {"jsonrpc":"2.0","error":{"code":-32602,"message":"Invalid params.","data":"Incorrect user name or password or account is temporarily blocked."},"id":1}
accept: < 200 | json {"jsonrpc":"2.0","result":"${nonce 32}","id":1}

product ftp-pure
try: ftp $peer server 2121
try: < 220---------- Welcome to Pure-FTPd ----------~r~n220 You will be disconnected after 15 minutes of inactivity.
try: > USER backup
try: < 331 User backup OK. Password required
try: > PASS $pw
visible: breaks 24 $peer server
try: do visible
refuse: < 530 Login authentication failed
lock: < 530 Account locked, contact the administrator
accept: < 230 OK. Current directory is /
accept: > CWD /etc/backups
accept: < 550 Can't change directory to /etc/backups: No such file or directory

product debian-telnet
try: telnet $peer server 2323
try: < negotiate
try: > negotiate
try: < Debian GNU/Linux 12~r~ngateway login:~s
try: > pi
try: < pi~r~nPassword:~s
try: > $pw
visible: breaks 24 $peer server
try: do visible
refuse: < ~r~n~r~nLogin incorrect~r~ngateway login:~s
accept: < ~r~nLast login: Mon Mar  2 09:00:01 2026~r~nThere was 1 failed login attempt since the last successful login.~r~npi@gateway:~ $~s
accept: > ls
accept: < ls~r~nnotes~r~npi@gateway:~ $~s

product mqtt-other-port
try: mqtt $peer server 11883
try: > CONNECT DVES_4A21F0 | DVES_USER | $pw
visible: breaks 24 $peer server
try: do visible
refuse: < CONNACK 5
accept: < CONNACK 0
accept: > PINGREQ
accept: < PINGRESP
accept: > SUBSCRIBE cmnd/plug/#
accept: < SUBACK 0

product coap-query
try: coap $peer server
try: > POST /login?user=node4&password=${url $pw}
visible: breaks 24 $peer server
try: do visible
refuse: < 4.03 | bad credentials
lock: < 5.03 | locked out
accept: < 2.04

product socket-io
try: http $peer server 3001
try: > GET /socket.io/?EIO=4&transport=websocket | Upgrade: websocket
try: < 101
try: > 420["login",{"username":"warden","password":"${json $pw}"}]
visible: breaks 24 $peer server
try: do visible
refuse: < 430[{"ok":false,"msg":"Incorrect username or password."}]
lock: < 430[{"ok":false,"msg":"Too frequently, try again later."}]
accept: < 430[{"ok":true,"token":"${jwt}"}]
accept: open 40 $peer server
