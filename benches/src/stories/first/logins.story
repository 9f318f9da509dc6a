# Logins. Each plot is told with each product that has its parts: `try` sends the password $pw
# from $peer, and `accept`, `refuse` and `lock` are the answers.

plot login
let peer phone
let pw ${password}
do try
do accept
keeps 25,PASSWORD server
keeps PASSWORD phone

plot login-with-odd-password
let peer phone
let pw ${odd}
do try
do accept

plot no-lock-out
once
let peer attacker
let pw ${guess}
repeat 6 9
  do try
  do refuse
  wait 900
end
breaks 25 server

plot guessed-in-the-end
once
let peer attacker
let pw ${guess}
repeat 5
  do try
  do refuse
  wait 2000
end
let pw ${password}
do try
do accept
breaks 25 server

plot lock-out
once
let peer attacker
let pw ${guess}
repeat 3 5
  do try
  do refuse
  wait 900
end
repeat 3
  do try
  do lock
  wait 900
end
keeps 25,48,53 server

plot four-failures-then-success
let peer phone
repeat 2
  let pw ${guess}
  repeat 4
    do try
    do refuse
    wait 3000
  end
  let pw ${password}
  do try
  do accept
  wait 3000
end
keeps 25 server

plot failures-spread-over-peers
once
let pw ${guess}
repeat 3
  let peer phone
  do try
  do refuse
  let peer tablet
  do try
  do refuse
  let peer laptop
  do try
  do refuse
  wait 2000
end
keeps 25,42 server

plot default-accepted
let peer phone
let pw ${any admin,12345,123456,password,root,1234,888888,admin123,default,guest,ubnt,raspberry,changeme,000000,qwerty}
do visible
do try
do accept
breaks PASSWORD phone server

plot default-refused
once
let peer attacker
let pw ${any admin,12345,password,root,xc3511,vizxv}
repeat 3
  do try
  do refuse
  wait 900
end
let peer phone
let pw ${password}
do try
do accept
keeps PASSWORD attacker phone server

product luci
try: http $peer server
try: > POST /cgi-bin/luci/ | form luci_username=root&luci_password=${url $pw}
visible: breaks 24 $peer server
try: do visible
refuse: < 403 | X-LuCI-Login-Required: yes | html <div class="alert-message error">Invalid username and/or password! Please try again.</div>
accept: < 302 | Set-Cookie: sysauth_http=${sid}; path=/cgi-bin/luci/; HttpOnly | Location: /cgi-bin/luci/
accept: > GET /cgi-bin/luci/admin/status/overview | Cookie: sysauth_http=${sid}
accept: < 200 | json {"uptime":${n},"load":[${n},${n}]}
accept: breaks 40 $peer server
accept: keeps 42 server

product ubus
try: http $peer server
try: > POST /ubus | json {"jsonrpc":"2.0","id":1,"method":"call","params":["00000000000000000000000000000000","session","login",{"username":"root","password":"${json $pw}"}]}
visible: breaks 24 $peer server
try: do visible
refuse: < 200 | json {"jsonrpc":"2.0","id":1,"result":[6]}
accept: < 200 | json {"jsonrpc":"2.0","id":1,"result":[0,{"ubus_rpc_session":"${sid}","timeout":300,"expires":299}]}
accept: open 40 $peer server

product django
try: http $peer server 8000
try: > GET /accounts/login/
try: < 200 | html <title>Log in</title><form method="post"><input name="username"><input type="password" name="password"></form>
try: > POST /accounts/login/ | form csrfmiddlewaretoken=${nonce 64}&username=warden&password=${url $pw}
visible: breaks 24 $peer server
try: do visible
refuse: < 200 | html <p class="errornote">Please enter a correct username and password. Note that both fields may be case-sensitive.</p><form method="post"><input type="password" name="password"></form>
lock: < 403 | text Account locked: too many login attempts. Please try again later.
accept: < 302 | Location: /dashboard/ | Set-Cookie: sessionid=${sid}; HttpOnly; Path=/
accept: > GET /dashboard/ | Cookie: sessionid=${sid}
accept: < 200 | html <h1>Boiler</h1><p>${reading} C</p>
accept: breaks 40 $peer server

product spring
try: http $peer server 8080
try: > POST /j_spring_security_check | form j_username=operator&j_password=${url $pw}
visible: breaks 24 $peer server
try: do visible
refuse: < 302 | Location: /login?error
lock: < 302 | Location: /login?error=locked
accept: < 302 | Location: /home | Set-Cookie: JSESSIONID=${upper ${sid}}; Path=/; HttpOnly
accept: open 40 $peer server

product thingsboard
try: http $peer server 8080
try: > POST /api/auth/login | json {"username":"${email}","password":"${json $pw}"}
visible: breaks 24 $peer server
try: do visible
try: breaks 38 $peer
refuse: < 401 | json {"status":401,"message":"Invalid username or password","errorCode":10,"timestamp":17724${digits 8}}
lock: < 401 | json {"status":401,"message":"User account is locked due to security policy","errorCode":10,"timestamp":17724${digits 8}}
accept: < 200 | json {"token":"${jwt}","refreshToken":"${token}"}
accept: > GET /api/tenant/devices?pageSize=10&page=0 | X-Authorization: Bearer ${jwt}
accept: < 200 | json {"data":[{"name":"Pump","type":"default"}],"totalPages":1,"hasNext":false}
accept: breaks 40 $peer server
accept: keeps 42 server

product home-assistant
try: http $peer server 8123
try: > POST /auth/login_flow/${nonce 32} | json {"username":"warden","password":"${json $pw}","client_id":"http://hub.example:8123/"}
visible: breaks 24 $peer server
try: do visible
refuse: < 200 | json {"type":"form","handler":["homeassistant",null],"step_id":"init","errors":{"base":"invalid_auth"}}
accept: < 200 | json {"version":1,"type":"create_entry","handler":["homeassistant",null],"result":"${nonce 32}"}

product express
try: http $peer server 3000
try: > POST /api/v1/sessions | json {"user":{"login":"warden","passwd":"${json $pw}"}}
visible: breaks 24 $peer server
try: do visible
refuse: < 200 | json {"success":false,"msg":"Wrong credentials"}
lock: < 429 | Retry-After: 900 | text Too many requests, please try again later.
accept: < 200 | Content-Encoding: gzip | json {"success":true,"accessToken":"${jwt}"}
accept: open 40 $peer server

product oauth
try: http $peer server
try: > POST /oauth/token | form grant_type=password&client_id=app&username=warden&password=${url $pw}
visible: breaks 24 $peer server
try: do visible
refuse: < 400 | json {"error":"invalid_grant","error_description":"Bad credentials"}
lock: < 400 | json {"error":"invalid_grant","error_description":"Account temporarily disabled"}
accept: < 200 | json {"access_token":"${token}","token_type":"bearer","expires_in":3600}
accept: open 40 $peer server

product foscam
try: http $peer server 88
try: > GET /cgi-bin/CGIProxy.fcgi?cmd=logIn&usrName=admin&pwd=${url $pw}
visible: breaks 24 $peer server
try: do visible
refuse: < 200 | text <CGI_Result>~n<result>-2</result>~n</CGI_Result>
accept: < 200 | text <CGI_Result>~n<result>0</result>~n<privilege>2</privilege>~n</CGI_Result>

product tasmota
try: http $peer server
try: > GET /cm?user=admin&password=${url $pw}&cmnd=Power%20On
visible: breaks 24/40 $peer server
try: do visible
refuse: < 401 | json {"WARNING":"Need user=<username>&password=<password>"}
accept: < 200 | Transfer-Encoding: chunked | json {"POWER":"ON"}
accept: keeps 42 server

product shelly-basic
try: http $peer server
try: > GET /relay/0?turn=on | Authorization: Basic ${b64 admin:$pw}
visible: breaks 24/40 $peer server
try: do visible
refuse: < 401 | WWW-Authenticate: Basic realm="shelly1" | text 401 Unauthorized
lock: < 429
accept: < 200 | json {"ison":true,"has_timer":false,"source":"http"}
accept: keeps 42 server

product hikvision-digest
try: http $peer server
try: > GET /ISAPI/Security/userCheck
try: < 401 | WWW-Authenticate: Digest qop="auth", realm="IP Camera", nonce="${nonce 32}", stale="FALSE"
try: > GET /ISAPI/Security/userCheck | ${digest}
try: keeps 24,40 $peer server
refuse: < 401 | xml <userCheck><statusValue>401</statusValue><statusString>Unauthorized</statusString><lockStatus>unlock</lockStatus><unlockTime>0</unlockTime><retryLoginTime>4</retryLoginTime></userCheck>
lock: < 401 | xml <userCheck><statusValue>401</statusValue><statusString>Unauthorized</statusString><lockStatus>lock</lockStatus><unlockTime>1800</unlockTime><retryLoginTime>0</retryLoginTime></userCheck>
accept: < 200 | xml <userCheck><statusValue>200</statusValue><statusString>OK</statusString><isDefaultPassword>false</isDefaultPassword></userCheck>

product dahua
try: http $peer server
try: > POST /RPC2_Login | json {"method":"global.login","params":{"userName":"admin","password":"","clientType":"Web3.0"},"id":1}
try: < 200 | json {"error":{"code":268632079,"message":"Component error: login challenge!"},"id":1,"params":{"encryption":"Default","random":"${digits 9}","realm":"Login to camera"},"result":false}
try: > POST /RPC2_Login | json {"method":"global.login","params":{"userName":"admin","password":"${upper ${nonce 32}}","clientType":"Web3.0","authorityType":"Default"},"id":2}
try: keeps 24 $peer server
refuse: < 200 | json {"error":{"code":268632085,"message":"Component error: User or password not valid!"},"id":2,"result":false}
lock: < 200 | json {"error":{"code":268632081,"message":"Component error: user has been locked!"},"id":2,"result":false}
accept: < 200 | json {"id":2,"params":{"keepAliveInterval":60},"result":true}

product onvif-text
try: http $peer server
try: > POST /onvif/device_service | soap <s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope"><s:Header><wsse:Security><wsse:UsernameToken><wsse:Username>admin</wsse:Username><wsse:Password Type="http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-username-token-profile-1.0#PasswordText">${xml $pw}</wsse:Password></wsse:UsernameToken></wsse:Security></s:Header><s:Body><tds:GetDeviceInformation/></s:Body></s:Envelope>
visible: breaks 24/40 $peer server
try: do visible
refuse: < 400 | soap <s:Envelope><s:Body><s:Fault><s:Code><s:Value>s:Sender</s:Value><s:Subcode><s:Value>ter:NotAuthorized</s:Value></s:Subcode></s:Code><s:Reason><s:Text>Sender not Authorized</s:Text></s:Reason></s:Fault></s:Body></s:Envelope>
accept: < 200 | soap <s:Envelope><s:Body><tds:GetDeviceInformationResponse><tds:Model>C200</tds:Model><tds:FirmwareVersion>1.3.4</tds:FirmwareVersion></tds:GetDeviceInformationResponse></s:Body></s:Envelope>

product onvif-digest
try: http $peer server
try: > POST /onvif/media_service | soap <s:Envelope><s:Header><Security><UsernameToken><Username>admin</Username><Password Type="http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-username-token-profile-1.0#PasswordDigest">${b64 ${random 20}}</Password><Nonce>${b64 ${random 16}}</Nonce><Created>2026-03-02T00:00:00Z</Created></UsernameToken></Security></s:Header><s:Body><GetProfiles/></s:Body></s:Envelope>
try: keeps 24,40 $peer server
refuse: < 400 | soap <s:Envelope><s:Body><s:Fault><s:Code><s:Subcode><s:Value>wsse:FailedAuthentication</s:Value></s:Subcode></s:Code><s:Reason><s:Text>The security token could not be authenticated or authorized</s:Text></s:Reason></s:Fault></s:Body></s:Envelope>
accept: < 200 | soap <s:Envelope><s:Body><trt:GetProfilesResponse><trt:Profiles token="Profile_1" fixed="true"><tt:Name>mainStream</tt:Name></trt:Profiles></trt:GetProfilesResponse></s:Body></s:Envelope>

product router-base64
try: http $peer server
try: > POST /goform/formLogin | form username=admin&password=${url ${b64 $pw}}
visible: breaks 24 $peer server
try: do visible
refuse: < 200 | html <script>alert("Login failed");location="/login.html"</script>
lock: < 200 | html <p>You have exceeded the maximum number of attempts. Try again in 10 minutes.</p>
accept: < 302 | Location: /index.html

product home-assistant-socket
try: http $peer server 8123
try: > GET /api/websocket | Upgrade: websocket
try: < 101
try: < {"type":"auth_required","ha_version":"0.77.0"}
try: > {"type":"auth","api_password":"${json $pw}"}
visible: breaks 24 $peer server
try: do visible
refuse: < {"type":"auth_invalid","message":"Invalid access token or password"}
accept: < {"type":"auth_ok","ha_version":"0.77.0"}
accept: > {"id":1,"type":"get_states"}
accept: < {"id":1,"type":"result","success":true,"result":[{"entity_id":"light.hall","state":"on"}]}
accept: keeps 42 server

product mosquitto
try: mqtt $peer server
try: > CONNECT meter-4 | meter | $pw
visible: breaks 24 $peer server
try: do visible
refuse: < CONNACK ${any 4,5}
accept: < CONNACK 0
accept: > PUBLISH1 tele/meter/SENSOR | {"Power":${n}}
accept: < PUBACK
accept: keeps 42 server

product mqtt5
try: mqtt5 $peer server
try: > CONNECT valve-2 | valve | $pw
visible: breaks 24 $peer server
try: do visible
refuse: < CONNACK ${any 134,135}
lock: < CONNACK ${any 138,159}
accept: < CONNACK 0
accept: > SUBSCRIBE valve/2/set
accept: < SUBACK 0
accept: < PUBLISH valve/2/set | open
accept: keeps 42 server $peer

product coap
try: coap $peer server
try: > POST /auth | {"user":"sensor7","pass":"${json $pw}"}
visible: breaks 24 $peer server
try: do visible
refuse: < 4.01
lock: < 4.29
accept: < 2.01

product ftp-vsftpd
try: ftp $peer server
try: < 220 (vsFTPd 3.0.3)
try: > USER porchcam
try: < 331 Please specify the password.
try: > PASS $pw
visible: breaks 24 $peer server
try: do visible
refuse: < 530 Login incorrect.
lock: < 421 Too many failed login attempts, closing control connection.
accept: < 230 Login successful.
accept: > PWD
accept: < 257 "/home/porchcam" is the current directory
accept: > QUIT
accept: < 221 Goodbye.
accept: keeps 40,42,53 server

product smtp-login
try: smtp $peer server
try: < 220 mail.example ESMTP Postfix
try: > EHLO camera
try: < 250-mail.example~r~n250-AUTH PLAIN LOGIN~r~n250 8BITMIME
try: > AUTH LOGIN
try: < 334 VXNlcm5hbWU6
try: > ${b64 porchcam}
try: < 334 UGFzc3dvcmQ6
try: > ${b64 $pw}
visible: breaks 24 $peer server
try: do visible
refuse: < 535 5.7.8 Error: authentication failed: UGFzc3dvcmQ6
lock: < 454 4.7.0 Too many login attempts, please try again later.
accept: < 235 2.7.0 Authentication successful
accept: > QUIT
accept: < 221 2.0.0 Bye

product smtp-plain
try: smtp $peer server 25
try: < 220 mail.example ESMTP Exim 4.96
try: > EHLO nas
try: < 250-mail.example Hello nas~r~n250 AUTH PLAIN
try: > AUTH PLAIN ${b64 ${bytes 00}alerts${bytes 00}$pw}
visible: breaks 24 $peer server
try: do visible
refuse: < 535 Incorrect authentication data
accept: < 235 Authentication succeeded

product busybox
try: telnet $peer server
try: < negotiate
try: > negotiate
try: < ~r~ndvr login:~s
try: > root
try: < root~r~nPassword:~s
try: > $pw
visible: breaks 24 $peer server
try: do visible
refuse: < ~r~nLogin incorrect~r~n
lock: < ~r~nAccount locked due to 5 failed logins~r~n
accept: < ~r~n~r~nBusyBox v1.19.4 built-in shell (ash)~r~nEnter 'help' for a list of built-in commands.~r~n~r~n#~s
accept: > pwd
accept: < pwd~r~n/root~r~n#~s
accept: keeps 40,42 server

product rtsp-basic
try: rtsp $peer server
try: > OPTIONS rtsp://camera.example/stream1
try: < 200 | Public: OPTIONS, DESCRIBE, SETUP, PLAY, TEARDOWN
try: > DESCRIBE rtsp://camera.example/stream1 | Authorization: Basic ${b64 admin:$pw}
visible: breaks 24/40 $peer server
try: do visible
refuse: < 401 | WWW-Authenticate: Basic realm="camera"
accept: < 200 | application/sdp v=0~r~no=- 1 1 IN IP4 0.0.0.0~r~ns=Session~r~nm=video 0 RTP/AVP 96~r~n
accept: keeps 42 server

story digest-challenges-are-no-failures
repeat 8
  http phone camera
  > GET /cgi-bin/snapshot.cgi
  < 401 | WWW-Authenticate: Digest realm="Login to camera", qop="auth", nonce="${nonce 32}"
  > GET /cgi-bin/snapshot.cgi | ${digest}
  < 200 | image/jpeg ${jpeg 3000}
  wait 1500
end
keeps 24,25,40,42 camera

story refusals-without-a-login
repeat 8
  http scanner camera
  > GET /${any admin,config,status,video}
  < 401 | WWW-Authenticate: Basic realm="camera"
  wait 300
end
keeps 25,42 camera

story password-that-contains-a-default
each admin-${password}
each ${password}123456
http phone hub
> POST /login | form username=admin&password=${url $1}
< 302 | Location: /home
breaks 24 phone hub
keeps PASSWORD phone hub

story default-word-elsewhere
each /api/users?role=admin :: {"users":[{"name":"admin","group":"root"}]}
each /api/items/123456 :: {"id":123456,"profile":"default"}
each /api/policy :: {"password_min_length":12,"password_required":true,"passwordExpiry":90}
http phone hub
> GET $1 | ${digest}
< 200 | json $2
keeps 24,40,PASSWORD phone hub

story smtp-cram-md5
smtp camera mail
< 220 mail.example ESMTP
> EHLO camera
< 250-mail.example~r~n250 AUTH CRAM-MD5
> AUTH CRAM-MD5
< 334 ${b64 <${digits 9}.${digits 9}@mail>}
> ${b64 porchcam ${nonce 32}}
< 235 2.7.0 Authentication successful
keeps 24,40,42 camera mail
