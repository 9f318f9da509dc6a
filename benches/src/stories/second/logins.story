# More products for the plots of logins.

product synology
try: http $peer server 5000
try: > GET /webapi/auth.cgi?api=SYNO.API.Auth&version=3&method=login&account=warden&passwd=${url $pw}&format=sid
visible: breaks 24 $peer server
try: do visible
refuse: < 200 | json {"error":{"code":400},"success":false}
lock: < 200 | json {"error":{"code":407},"success":false}
accept: < 200 | json {"data":{"sid":"${token}"},"success":true}
accept: open 40 $peer server

product reolink
try: http $peer server
try: > POST /cgi-bin/api.cgi?cmd=Login | json [{"cmd":"Login","param":{"User":{"Version":"0","userName":"admin","password":"${json $pw}"}}}]
visible: breaks 24 $peer server
try: do visible
refuse: < 200 | json [{"cmd":"Login","code":1,"error":{"detail":"login failed","rspCode":-7}}]
accept: < 200 | json [{"cmd":"Login","code":0,"value":{"Token":{"leaseTime":3600,"name":"${key}"}}}]
accept: > GET /cgi-bin/api.cgi?cmd=Snap&channel=0&token=${key}
accept: < 200 | image/jpeg ${jpeg 900}
accept: breaks 40 $peer server

product unifi
try: http $peer server 8080
try: > POST /api/login | json {"username":"warden","password":"${json $pw}","remember":false}
visible: breaks 24 $peer server
try: do visible
refuse: < 400 | json {"meta":{"rc":"error","msg":"api.err.Invalid"},"data":[]}
lock: < 429 | json {"code":"AUTHENTICATION_FAILED_LIMIT_REACHED","message":"You've reached the login attempt limit"}
accept: < 200 | Set-Cookie: unifises=${sid}; Path=/; HttpOnly | json {"meta":{"rc":"ok"},"data":[]}
accept: > GET /api/s/default/stat/health | Cookie: unifises=${sid}
accept: < 200 | json {"meta":{"rc":"ok"},"data":[{"subsystem":"wlan","num_user":4}]}
accept: breaks 40 $peer server

product qbittorrent
try: http $peer server 8080
try: > POST /api/v2/auth/login | form username=admin&password=${url $pw}
visible: breaks 24 $peer server
try: do visible
refuse: < 200 | text Fails.
lock: < 403 | text Your IP address has been banned after too many failed authentication attempts.
accept: < 200 | Set-Cookie: SID=${token}; HttpOnly; path=/ | text Ok.
accept: open 40 $peer server

product wordpress
try: http $peer server
try: > POST /wp-login.php | form log=warden&pwd=${url $pw}&wp-submit=Log+In&testcookie=1
visible: breaks 24 $peer server
try: do visible
refuse: < 200 | html <div id="login_error"><strong>Error:</strong> The password you entered for the username <strong>warden</strong> is incorrect. <a href="/wp-login.php?action=lostpassword">Lost your password?</a></div>
lock: < 200 | html <div id="login_error"><strong>ERROR</strong>: Too many failed login attempts. Please try again in 20 minutes.</div>
accept: < 302 | Set-Cookie: wordpress_logged_in_${nonce 32}=warden%7C1772582400%7C${token}; path=/ | Location: /wp-admin/
accept: open 40 $peer server

product grafana
try: http $peer server 3000
try: > POST /login | json {"user":"admin","password":"${json $pw}"}
visible: breaks 24 $peer server
try: do visible
refuse: < 401 | json {"message":"Invalid username or password","messageId":"password-auth.failed","statusCode":401,"traceID":""}
accept: < 200 | Set-Cookie: grafana_session=${sid}; Path=/; HttpOnly | json {"message":"Logged in","redirectUrl":"/"}
accept: http $peer server 3000
accept: > GET /api/search | Cookie: grafana_session=${sid}; grafana_session_expiry=1772410000
accept: < 200 | json [{"title":"Boiler"}]
accept: breaks 40 $peer server
accept: keeps 42 server

product huawei
try: http $peer server
try: > POST /api/user/login | xml <?xml version="1.0" encoding="UTF-8"?><request><Username>admin</Username><Password>${b64 $pw}</Password></request>
visible: breaks 24 $peer server
try: do visible
refuse: < 200 | xml <?xml version="1.0" encoding="UTF-8"?><error><code>108006</code><message></message></error>
lock: < 200 | xml <?xml version="1.0" encoding="UTF-8"?><error><code>108007</code><waittime>1</waittime></error>
accept: < 200 | xml <?xml version="1.0" encoding="UTF-8"?><response>OK</response>

product asus
try: http $peer server
try: > POST /login.cgi | form group_id=&action_mode=&login_authorization=${url ${b64 admin:$pw}}
visible: breaks 24 $peer server
try: do visible
refuse: < 200 | html <HTML><HEAD><script>parent.location.href='/Main_Login.asp?error_status=3';</script></HEAD></HTML>
accept: < 200 | Set-Cookie: asus_token=${token}; HttpOnly | html <HTML><HEAD><meta http-equiv="refresh" content="0; url=index.asp"></HEAD></HTML>
accept: open 40 $peer server

product tp-link-cookie
try: http $peer server
try: > GET /userRpm/StatusRpm.htm | Cookie: Authorization=${url Basic ${b64 admin:$pw}}
visible: breaks 24/40 $peer server
try: do visible
refuse: < 401 | html <h1>Username or Password is incorrect.</h1>
accept: < 200 | html <h1>Status</h1><td>Up ${n} minutes</td>

product old-foscam
try: http $peer server 81
try: > GET /get_status.cgi?loginuse=admin&loginpas=${url $pw}
visible: breaks 24/40 $peer server
try: do visible
refuse: < 200 | text var result="Auth Failed";~r~n
accept: < 200 | text var alias="porch";~r~nvar alarm_status=0;~r~n

product influxdb
try: http $peer server 8086
try: > POST /write?db=home&u=meter&p=${url $pw} | text power value=${n}
visible: breaks 24/40 $peer server
try: do visible
refuse: < 401 | json {"error":"authorization failed"}
accept: < 204

product graphql
try: http $peer server 4000
try: > POST /graphql | json {"operationName":"SignIn","variables":{"name":"warden","password":"${json $pw}"},"query":"mutation SignIn($name: String!, $password: String!) { signIn(name: $name, password: $password) { token } }"}
visible: breaks 24 $peer server
try: do visible
refuse: < 200 | json {"errors":[{"message":"Credentials are not valid","extensions":{"code":"UNAUTHENTICATED"}}],"data":null}
lock: < 200 | json {"errors":[{"message":"Your account has been suspended for 15 minutes"}],"data":null}
accept: < 200 | json {"data":{"signIn":{"token":"${jwt}"}}}
accept: open 40 $peer server

product rails
try: http $peer server 3000
try: > POST /users/sign_in | form authenticity_token=${nonce 40}&user%5Blogin%5D=warden&user%5Bpassword%5D=${url $pw}
visible: breaks 24 $peer server
try: do visible
refuse: < 422 | html <p class="alert">Invalid Login or password. You have one more attempt before your account is locked.</p>
lock: < 422 | html <p class="alert">Your account is locked.</p>
accept: < 303 | Location: / | Set-Cookie: _hub_session=${token}; path=/; HttpOnly
accept: open 40 $peer server

product xml-rpc
try: http $peer server 2001
try: > POST /api/homematic.cgi | json {"version":"1.1","method":"Session.login","params":{"username":"Admin","password":"${json $pw}"}}
visible: breaks 24 $peer server
try: do visible
refuse: < 200 | json {"version":"1.1","result":null,"error":{"name":"JSONRPCError","code":501,"message":"invalid credentials"}}
accept: < 200 | json {"version":"1.1","result":"${nonce 10}","error":null}

product ftp-filezilla
try: ftp $peer server
try: < 220-FileZilla Server 1.8.0~r~n220 Please visit https://filezilla-project.org/
try: > AUTH TLS
try: < 502 Explicit TLS authentication not allowed
try: > USER scanner
try: < 331 Please, specify the password.
try: > PASS $pw
visible: breaks 24 $peer server
try: do visible
refuse: < 530 Login or password incorrect!
lock: < 421 Temporarily banned for too many failed login attempts
accept: < 230 Login successful.
accept: > SYST
accept: < 215 UNIX emulated by FileZilla.
accept: > MKD scans
accept: < 257 "/scans" created successfully.

product cisco
try: telnet $peer server
try: < negotiate
try: > negotiate
try: < ~r~nUser Access Verification~r~n~r~nUsername:~s
try: > netops
try: < netops~r~nPassword:~s
try: > $pw
visible: breaks 24 $peer server
try: do visible
try: < ~r~n
refuse: wait 2000
refuse: < % Login invalid~r~n~r~n
accept: < switch>
accept: > show clock
accept: < show clock~r~n10:15:02.120 UTC Mon Mar 2 2026~r~nswitch>

product smtp-exchange
try: smtp $peer server
try: < 220 mail.example Microsoft ESMTP MAIL Service ready
try: > EHLO printer
try: < 250-mail.example Hello~r~n250 AUTH LOGIN
try: > AUTH LOGIN ${b64 printer7}
try: < 334 UGFzc3dvcmQ6
try: > ${b64 $pw}
visible: breaks 24 $peer server
try: do visible
refuse: < 535 5.7.3 Authentication unsuccessful
lock: < 421 4.7.0 Too many errors on this connection, closing transmission channel
accept: < 235 2.7.0 Authentication successful

product rtsp-digest
try: rtsp $peer server
try: > DESCRIBE rtsp://camera.example/Streaming/Channels/101
try: < 401 | WWW-Authenticate: Digest realm="IP Camera", nonce="${nonce 32}"
try: > DESCRIBE rtsp://camera.example/Streaming/Channels/101 | ${digest}
try: keeps 24 $peer server
refuse: < 401 | WWW-Authenticate: Digest realm="IP Camera", nonce="${nonce 32}"
accept: < 200 | application/sdp v=0~r~ns=Media~r~n

product socket-rpc
try: http $peer server 7125
try: > GET /websocket | Upgrade: websocket
try: < 101
try: > {"jsonrpc":"2.0","method":"access.login","params":{"username":"maker","password":"${json $pw}"},"id":1}
visible: breaks 24 $peer server
try: do visible
refuse: < {"jsonrpc":"2.0","error":{"code":400,"message":"Invalid Password"},"id":1}
lock: < {"jsonrpc":"2.0","error":{"code":401,"message":"Unauthorized, Maximum Login Attempts Reached"},"id":1}
accept: < {"jsonrpc":"2.0","result":{"username":"maker","token":"${jwt}","action":"user_logged_in"},"id":1}
accept: open 40 $peer server

story factory-password
each pi :: raspberry
each admin :: admin1234
each root :: 666666
each admin :: Password1
each support :: support
each admin :: 1111
each service :: 123123
each admin :: epicrouter
each root :: calvin
each admin :: 4321
each user :: 1qaz2wsx
each admin :: instar
each openhabian :: openhabian
http phone device
> GET /status | Authorization: Basic ${b64 $1:$2}
< 200 | json {"up":true}
breaks PASSWORD,24/40 phone device

story expired-token-is-no-login
repeat 8
  http sensor cloud
  > POST /v1/readings | Authorization: Bearer ${jwt} | json {"t":${reading}}
  < 401 | json {"message":"Token expired"}
  wait 5000
end
breaks 40 sensor cloud
keeps 24 sensor cloud
open 25 cloud

story logins-during-an-outage
once
repeat 7
  http phone hub
  > POST /login | form user=warden&password=${url ${password}}
  < 503 | text Starting up
  wait 2000
end
breaks 24 phone hub
keeps 25 hub
