# GP-TM-42: service before authentication.

story open-http
each GET /cm?cmnd=Power%20Toggle :: 200 | json {"POWER":"OFF"}
each GET /relay/0?turn=off :: 200 | json {"ison":false,"has_timer":false}
each POST /rpc | json {"id":1,"method":"Switch.Set","params":{"id":0,"on":true}} :: 200 | json {"id":1,"result":{"was_on":false}}
each POST /switch/garage_door/turn_on :: 200
each GET /sensor/living_room_temperature :: 200 | json {"id":"sensor-living_room_temperature","value":${reading}}
each GET /snapshot.jpg :: 200 | image/jpeg ${jpeg 4000}
each GET /json.htm?type=command&param=switchlight&idx=9&switchcmd=On :: 200 | json {"status":"OK","title":"SwitchLight"}
each POST /upnp/control/basicevent1 | SOAPACTION: "urn:Belkin:service:basicevent:1#SetBinaryState" | xml <s:Envelope><s:Body><u:SetBinaryState><BinaryState>1</BinaryState></u:SetBinaryState></s:Body></s:Envelope> :: 200 | xml <s:Envelope><s:Body><u:SetBinaryStateResponse><BinaryState>1</BinaryState></u:SetBinaryStateResponse></s:Body></s:Envelope>
each DELETE /api/recordings/41 :: 204
each GET /status.html | Cookie: lang=en; theme=dark :: 200 | Content-Encoding: gzip | html <h1>Inverter</h1><td>${n} W</td>
each GET /metrics :: 200 | text process_open_fds ${n}~nerrors_total 0~n
each GET /api/status :: 200 | json {"error":null,"errors":0,"locked":false,"door":"closed"}
each GET /api/authors :: 200 | json [{"id":1,"posts":4}]
each PUT /api/lock | json {"state":"unlocked"} :: 202
http phone device
> $1
< $2
breaks 42 device

story guarded-http
each GET /api/states :: 401 | text 401: Unauthorized
each GET /admin :: 302 | Location: /login?next=/admin
each GET /api/none/lights :: 200 | json [{"error":{"type":1,"address":"/lights","description":"unauthorized user"}}]
each GET /cm?cmnd=Power :: 200 | json {"WARNING":"Need user=<username>&password=<password>"}
each GET / :: 200 | html <title>Router</title><form action="/session"><input name="u"><input type="password" name="p"></form>
each GET /login.html :: 200 | html <h1>Sign in</h1><div id="app"></div>
each GET /static/app.css :: 200 | text/css body{margin:0}
each GET /js/main.js?v=3 :: 200 | application/javascript function check(f){return f.password.value.length>0}
each GET /favicon.ico :: 200 | image/x-icon ${bytes 0000010001001010}
each OPTIONS /api/lights | Origin: http://app.example :: 204 | Access-Control-Allow-Methods: GET, PUT
each GET /nothing :: 404 | text Not Found
each GET / :: 301 | Location: https://device.example/
each POST /api/door | json {"open":true} :: 200 | json {"code":403,"message":"Access denied"}
http phone device
> $1
< $2
keeps 42 device

story header-covers-one-request
http phone hub
> GET /api/states | Authorization: Bearer ${jwt}
< 200 | json [{"entity_id":"lock.front","state":"locked"}]
> POST /api/services/lock/unlock | json {"entity_id":"lock.front"}
< 200 | json []
breaks 40 phone hub
breaks 42 hub

story login-covers-one-peer
mqtt sensor broker
> CONNECT sensor | sensor | ${password}
< CONNACK 0
mqtt attacker broker
> CONNECT probe
< CONNACK 0
> SUBSCRIBE #
< SUBACK 0
< PUBLISH home/door | open
breaks 24 sensor broker
breaks 42 broker

story login-covers-one-connection
needs-capture
ftp camera nas
< 220 Ready
> USER porchcam
< 331 Password required
> PASS ${password}
< 230 Logged in
> QUIT
< 221 Bye
wait 2000
ftp camera nas
< 220 Ready
> DELE clip.mp4
< 250 File deleted
breaks 24 camera nas
breaks 42 nas

story served-after-a-failed-login
http attacker camera
> POST /login | form user=admin&pass=${password}
< 401
> GET /config/network
< 200 | json {"dhcp":true,"mtu":1500}
breaks 24 attacker camera
breaks 42 camera

story joined-midway
needs-capture
each mqtt :: PUBLISH1 home/temp | ${reading} :: PUBACK
each ftp :: CWD /clips :: 250 Directory successfully changed.
each telnet :: uptime :: uptime~r~n 10:01:02 up 4 days~r~n#~s
$1 client server midway
> $2
< $3
keeps 42 server

story open-broker
each mqtt
each mqtt5
$1 sensor broker
> CONNECT sensor-1
< CONNACK 0
> PUBLISH1 cmnd/plug/POWER | ON
< PUBACK
breaks 42 broker

story guarded-broker
mqtt attacker broker
> CONNECT probe
< CONNACK 5
keeps 42 broker

story open-coap
each GET /3303/0/5700 :: 2.05 | ${reading}
each PUT /15001/65537 | {"3311":[{"5850":1}]} :: 2.04
each POST /3/0/4 :: 2.04
coap phone node
> $1
< $2
breaks 42 node

story guarded-coap
coap phone node
> GET /3303/0/5700
< 4.01
keeps 42 node

story ftp-anonymous
each anonymous :: guest
each ftp :: ftp
ftp laptop nas
< 220 ProFTPD Server ready.
> USER $1
< 331 Anonymous login ok, send your complete email address as your password
> PASS $2
< 230 Anonymous access granted, restrictions apply
> RETR clip.mp4
< 150 Opening BINARY mode data connection
< 226 Transfer complete
breaks 42 nas
open 24,PASSWORD laptop nas

story ftp-greeting
ftp laptop nas
< 220 (vsFTPd 3.0.3)
> FEAT
< 211-Features:~r~n UTF8~r~n211 End
> OPTS UTF8 ON
< 200 Always in UTF8 mode.
> PWD
< 530 Please login with USER and PASS.
> QUIT
< 221 Goodbye.
keeps 24,40,42 nas laptop

story open-relay
smtp camera mail 25
< 220 mail.example ESMTP
> HELO camera
< 250 mail.example
> MAIL FROM:<${email}>
< 250 2.1.0 Ok
> RCPT TO:<${email2}>
< 250 2.1.5 Ok
> DATA
< 354 End data with <CR><LF>.<CR><LF>
> Subject: Motion~r~n~r~nMotion in the hall.~r~n.
< 250 2.0.0 Ok: queued as ${nonce 10}
breaks 42 mail
breaks 38 camera

story smtp-greeting
smtp camera mail
< 220 mail.example ESMTP
> EHLO camera
< 250-mail.example~r~n250 STARTTLS
> NOOP
< 250 2.0.0 Ok
> QUIT
< 221 2.0.0 Bye
keeps 42 mail

story open-shell
telnet attacker dvr
< negotiate
> negotiate
< ~r~nBusyBox v1.19.4 built-in shell (ash)~r~n#~s
> uname -a
< uname -a~r~nLinux dvr 3.0.8 armv7l~r~n#~s
breaks 42 dvr

story open-stream
rtsp player camera
> DESCRIBE rtsp://camera.example/live
< 200 | application/sdp v=0~r~ns=Live~r~nm=video 0 RTP/AVP 96~r~n
> SETUP rtsp://camera.example/live/track1 | Transport: RTP/AVP;unicast;client_port=5000-5001
< 200 | Session: ${digits 8}
breaks 42 camera
keeps 40 player camera

story guarded-stream
rtsp player camera
> OPTIONS rtsp://camera.example/live
< 200 | Public: OPTIONS, DESCRIBE, SETUP, PLAY
> DESCRIBE rtsp://camera.example/live
< 401 | WWW-Authenticate: Digest realm="camera", nonce="${nonce 32}"
> DESCRIBE rtsp://camera.example/live | ${digest}
< 200 | application/sdp v=0~r~ns=Live~r~nm=video 0 RTP/AVP 96~r~n
keeps 24,40,42 camera

story open-socket
http phone strip
> GET /ws | Upgrade: websocket
< 101
> {"on":true,"bri":128}
< {"state":{"on":true,"bri":128}}
breaks 42 strip
