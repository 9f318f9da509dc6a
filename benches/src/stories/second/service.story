# More of access, availability, injections, replies and updates.

story served-to-anyone
each GET /cgi-bin/hi3510/ptzctrl.cgi?-act=left :: 200 | text [Succeed]set ok.
each POST /keypress/PowerOff :: 200
each GET /solar_api/v1/GetPowerFlowRealtimeData.fcgi :: 200 | json {"Body":{"Data":{"P_PV":${n}}},"Head":{"Status":{"Code":0,"Reason":""}}}
each POST /zeroconf/switch | json {"deviceid":"1000a1","data":{"switch":"on"}} :: 200 | json {"seq":2,"error":0}
each GET /api/v1/data :: 200 | json {"active_power_w":-412,"result":-3.5}
each GET /logs/login-history.csv :: 200 | text/csv day,count~n1,4
each GET /video.mp4 | Range: bytes=0-499 :: 206 | video/mp4 ${bytes 0000001866747970}${random 492}
each GET /aircon/get_control_info :: 200 | text ret=OK,pow=1,mode=3,stemp=21.0
each GET /printer/status :: 200 | json {"state":"error","message":"Paper jam"}
each POST /control | form cmd=reboot :: 200 | html <p>Rebooting</p>
each GET /config.js :: 200 | application/javascript var wifi_password="${password}";
http phone device
> $1
< $2
breaks 42 device
open 40 phone device

story not-served
each GET /cgi-bin/api.cgi?cmd=GetTime :: 200 | json [{"cmd":"GetTime","code":1,"error":{"detail":"please login first","rspCode":-6}}]
each GET /status :: 200 | html <script>top.location.href="/login.htm";</script>
each GET /status :: 200 | html <meta http-equiv="refresh" content="0; URL=/cgi-bin/luci/login">
each GET /api/monitoring/status :: 200 | xml <error><code>125002</code><message></message></error>
each GET /rpc/Switch.GetStatus :: 200 | json {"ok":0,"msg":"Session expired"}
each GET /api/data :: 200 | json {"stat":"fail","message":"Invalid API key"}
each GET /images/logo.jpg :: 200 | image/jpeg ${jpeg 300}
each GET /hotspot-detect.html :: 200 | html <HTML><BODY>Success</BODY></HTML>
each GET /auth/providers :: 200 | json [{"type":"homeassistant"}]
each HEAD / :: 204
http phone device
> $1
< $2
keeps 42 device

product coap-gateway-timeout
outage: coap hub proxy
outage: > GET /nodes/7/temp
outage: < 5.04

product mqtt5-busy
outage: mqtt5 hub broker
outage: > CONNECT hub
outage: < CONNACK 137

product rtsp-503
outage: rtsp hub camera
outage: > DESCRIBE rtsp://camera.example/live
outage: < 503

product maintenance
outage: http hub cloud
outage: > POST /v2/sync | json {"since":${n}}
outage: < 503 | Retry-After: 120 | Content-Encoding: gzip | html <h1>Back soon</h1>

product smtp-421
outage: smtp hub mail
outage: < 220 mail.example ESMTP
outage: > EHLO hub
outage: < 421 4.3.2 Service shutting down

product string-tautology
attack: > POST /api/find | ${digest} | json {"filter":{"name":"x\" OR \"a\"=\"a"}}

product like-tautology
attack: > GET /find?q=${url %' OR name LIKE '%} | ${digest}

product boolean-blind
attack: > GET /item?id=${url 5 AND ASCII(SUBSTRING((SELECT name FROM users LIMIT 1),1,1))>77} | ${digest}

product order-probe
attack: > GET /item?id=5+ORDER+BY+9--+- | ${digest}

product versioned-comment
attack: > GET /item?id=${url 0 /*!50000UNION*/ /*!50000SELECT*/ 1,2} | ${digest}

product cast-error
attack: > POST /api/find | ${digest} | form id=${url 1' AND 1=CAST((SELECT version()) AS int)--}

product concatenation
attack: > POST /api/find | ${digest} | form name=${url a'||(SELECT sql FROM sqlite_master)||'}

product injection-in-base64
attack: > GET /item?f=${url ${b64 {"id":"1' OR 1=1 -- "}}} | ${digest}

product details-toggle
attack: > POST /api/notes | ${digest} | form text=${url <details open ontoggle=alert(1)>}

product entity-in-url
attack: > POST /api/notes | ${digest} | json {"text":"<a href=\"jav&#x61;script:alert(1)\">x</a>"}

product closing-title
attack: > GET /?name=${url </title><body onpageshow=print()>} | ${digest}

product script-in-upload
attack: > POST /api/notes | ${digest} | multipart ------part~r~nContent-Disposition: form-data; name="note"~r~n~r~n<script>fetch('//x.example')</script>~r~n------part--~r~n

story harmless-text
each json {"name":"Mum's and Dad's"}
each json {"text":"He said 'on' or 'off' = fine"}
each json {"name":"Credit union select plan"}
each json {"condition":"{{ states('sensor.t') > '20' and is_state('a','on') }}"}
each form note=${url Flat 'B' #}4
each json {"text":"<b>Dinner</b> is on <i>online=yes</i>"}
each xml <object><id>4</id><embed>false</embed></object>
each json {"cron":"*/5 * * * *","glob":"/*/*"}
each form msg=${url Done; update lights set to warm}
each form q=d%27Artagnan&sort=order+by+name
http phone hub
> POST /api/notes | ${digest} | $1
< 200 | json {"id":${n}}
keeps 52 hub

story recovery-gives-away
each /api/auth/password/reset :: 400 | json {"email":["The e-mail address is not assigned to any user account"]}
each /Account/ForgotPassword :: 200 | html <li>We don't recognise that email.</li>
each /user/password :: 200 | html <div>Sorry, that is not recognized as a username or an email address.</div>
each /api/v1/recover :: 404
each /lostpassword :: 200 | json {"status":"error","code":"no_user"}
each /password/forgot :: 200 | json {"message":"No records found for this email"}
each /api/sendResetLink :: 200 | json {"msg":"Account does not exist"}
each /forgot :: 302 | Location: /forgot?error=unknown_email
http attacker cloud
> POST $1 | json {"email":"${email}"}
< $2
breaks 26 cloud
breaks 38 attacker

story recovery-gives-nothing
each /api/auth/password/reset :: 200 | json {"detail":"Password reset e-mail has been sent."}
each /Account/ForgotPassword :: 200 | html <p>Should this address be registered, we will write to it.</p>
each /password/reset :: 400 | json {"message":"Reset link not found or expired"}
each /password/forgot :: 400 | json {"message":"Invalid email"}
each /password/forgot :: 200 | html <p>Sent.</p><a href="/signup">No account yet? Sign up</a>
http phone cloud
> POST $1 | json {"email":"${email}"}
< $2
keeps 26 cloud
breaks 38 phone

story error-shows-too-much
each 500 | json {"message":"Undefined index: id","exception":"ErrorException","file":"/var/www/app/Http/Controllers/RoomController.php","line":31}
each 500 | html <h1>Server Error in '/' Application.</h1><b>Source File:</b> d:\inetpub\hub\Rooms.aspx.cs
each 500 | text pq: relation "rooms" does not exist
each 500 | json {"error":"could not execute statement; SQL [n/a]; nested exception is org.hibernate.exception.DataException"}
each 500 | text Microsoft OLE DB Provider for ODBC Drivers error '80040e14'
each 500 | text sh: /bin/get_rooms: not found
each 500 | text thread 'main' panicked at src/rooms.rs:41:9
each 500 | json {"errorType":"TypeError","stackTrace":["handler (index.js:12)"]}
each 400 | json {"error":"Cast to ObjectId failed for value \"x\" at path \"_id\" for model \"Room\""}
each 500 | text Can't locate Rooms.pm in @INC at rooms.cgi line 4.
each 500 | text [Errno 2] No such file or directory: '/app/data/rooms.db'
each 200 | html mysqli_connect(): (HY000/1045): Access denied for user 'hub'@'localhost' (using password: YES)
each 500 | text ** (FunctionClauseError) no function clause matching in Hub.Rooms.get/1
http phone hub
> GET /api/rooms/7 | ${digest}
< $1
breaks 53 hub

story error-shows-nothing
each 404 | json {"message":"No route matches /home/kitchen/lights"}
each 400 | json {"detail":[{"loc":["query","id"],"msg":"value is not a valid integer","type":"type_error.integer"}]}
each 500 | html <h1>Internal Server Error</h1><p>Please contact the server administrator at webmaster@localhost. More information may be available in the server error log.</p>
each 409 Conflict | json {"message":"Cannot delete from favourites where shared"}
each 500 | json {"message":"An exception occurred. Reference 8841."}
each 400 | xml <Error><Code>InvalidArgument</Code><RequestId>${nonce 16}</RequestId></Error>
each 403 | json {"message":"See https://docs.example/api/errors.php:403"}
each 400 | json {"message":"Select one, two from the menu"}
http phone hub
> GET /home/kitchen/lights | ${digest}
< $1
keeps 53 hub

story update-in-clear
each GET /v1/files/9c41e7 :: Content-Disposition: attachment; filename="FW_2.4.1.bin" | bin ${random 40}${image 2000}
each GET /packages/mips_24kc/base/dropbear_2022.82-6_mips_24kc.ipk :: bin ${gzip ${image 2000}}
each GET /debian/pool/main/h/hub/hub_2.4.1_armhf.deb :: application/vnd.debian.binary-package !<arch>~n${image 2000}
each GET /download?product=cam&type=firmware :: bin ${image 2000}
each GET /zigbee/10005777-4.1-TRADFRI-control-outlet-2.0.022.ota.ota.signed :: bin NGIS${image 2000}
each GET /fota/app_update.bin | Range: bytes=0-1023 :: bin ${bytes 3db8f396}${image 1020}
each GET /fw/sensor.hex :: text :100000000C9434000C9446000C9446000C9446006A~n:00000001FF~n
each GET /os/haos_rpi4-14.2.img.xz :: application/x-xz ${bytes fd377a585a00}${random 2000}
http device cloud
> $1 | ${digest}
< 200 | $2
breaks 18 device

story download-that-is-no-update
each GET /firmware/release-notes.html :: html <h1>2.4.1</h1>
each GET /firmware/lamp-2.4.1.bin.sha256 :: text ${nonce 64}
each GET /maps/floor.bin :: bin ${bytes 00010002}${bytes 000000000000000000000000010101010000000000000000}
each GET /weather/update.jpg :: image/jpeg ${jpeg 300}
each GET /api/fw/rules :: json [{"port":22,"action":"drop"}]
each GET /export/history.zip :: application/zip ${bytes 504b0304}${random 500}
http device cloud
> $1 | ${digest}
< 200 | $2
keeps 18 device

product reolink-update
command: > POST /cgi-bin/api.cgi?cmd=CheckFirmware | ${digest} | json [{"cmd":"CheckFirmware"}]
search: http device cloud
search: > POST /v1/firmware/query | ${digest} | json {"model":"RLC-410","current":"3.0.0"}
search: < 200 | json {"newer":false}

product omaha
command: > POST /api/system/update/check | ${digest}
search: http device cloud
search: > POST /v1/update/ | ${digest} | xml <request protocol="3.0"><app version="3815.2.0"><updatecheck></updatecheck></app></request>
search: < 200 | xml <response><app status="ok"><updatecheck status="noupdate"/></app></response>

product version-file
command: > POST /system/upgrade | ${digest}
search: http device cloud
search: > GET /routeros/NEWEST7.stable?upgrade=1 | ${digest}
search: < 200 | text 7.16.1 1728566400

product supervisor
command: > POST /supervisor/refresh_updates | ${digest}
search: http device cloud
search: > GET /releases/latest | ${digest}
search: < 200 | json {"tag_name":"v2.4.1"}

story more-obsolete-suites
each TLSv1.2 :: 0004 TLS_RSA_WITH_RC4_128_MD5
each TLSv1.2 :: c012 TLS_ECDHE_RSA_WITH_3DES_EDE_CBC_SHA
each TLSv1.2 :: 0016 TLS_DHE_RSA_WITH_3DES_EDE_CBC_SHA
each TLSv1.2 :: c006 TLS_ECDHE_ECDSA_WITH_NULL_SHA
each TLSv1.2 :: 0034 TLS_DH_anon_WITH_AES_128_CBC_SHA
each TLSv1.2 :: 008a TLS_PSK_WITH_RC4_128_SHA
each TLSv1.2 :: 0014 TLS_DHE_RSA_EXPORT_WITH_DES40_CBC_SHA
each TLSv1.1 :: 0033 TLS_DHE_RSA_WITH_AES_128_CBC_SHA
tls device broker 8883
> hello TLSv1.2 | $2
< hello $1 | $2
> data 90
breaks TLS device broker

story more-sound-suites
each cca9 TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256
each 009d TLS_RSA_WITH_AES_256_GCM_SHA384
each c0ae TLS_ECDHE_ECDSA_WITH_AES_128_CCM_8
each 0041 TLS_RSA_WITH_CAMELLIA_128_CBC_SHA
tls device broker 8883
> hello TLSv1.2 | $1 | 0003 TLS_RSA_EXPORT_WITH_RC4_40_MD5
< hello TLSv1.2 | $1
> data 90
keeps TLS device broker
