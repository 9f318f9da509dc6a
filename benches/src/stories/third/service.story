# More of access, availability, injections, replies and updates.

story unguarded
each GET /json/state :: 200 | json {"on":true,"bri":128,"err":0}
each GET /rpc/Shelly.GetStatus :: 200 | json {"switch:0":{"output":true,"errors":["overtemp"]}}
each POST /api/v1/vacuum/start :: 200 | text OK
each GET /cgi-bin/magicBox.cgi?action=reboot :: 200 | text OK
each GET /production.json :: 200 | json {"production":[{"wNow":${n}}]}
each PUT /api/v2/robot/capabilities/BasicControlCapability | json {"action":"home"} :: 200
each GET /tmpfs/auto.jpg :: 200 | image/jpeg ${jpeg 800}
each GET /YamahaExtendedControl/v1/main/setPower?power=on :: 200 | json {"response_code":0}
each POST /api/garage | form door=open :: 303 | Location: /api/garage/state
each GET /api/sessions :: 200 | json [{"id":4,"kwh":11.2}]
http phone device
> $1
< $2
breaks 42 device

story guarded
each GET /api/info :: 200 | json {"error_code":-40401}
each GET /api/info :: 200 | json {"status":"unauthorized"}
each GET /api/info :: 200 | json {"success":false,"error":{"code":119}}
each GET /api/info :: 200 | text Access denied
each GET /panel :: 200 | html <form action="/do"><input type=text name=n><input type=password name=k></form>
each GET /panel :: 307 Temporary Redirect | Location: /signin
each GET /manifest.webmanifest :: 200 | application/manifest+json {"name":"Hub","display":"standalone"}
each GET /fonts/ui.woff2 :: 200 | font/woff2 wOF2${random 200}
each GET /api/info :: 511 Network Authentication Required
http phone device
> $1
< $2
keeps 42 device

product haproxy
outage: http hub cloud
outage: > GET /state
outage: < 503 | html <h1>503 Service Unavailable</h1>No server is available to handle this request.

product bad-gateway
outage: http hub cloud
outage: > PUT /shadow | json {"on":true}
outage: < 502 | text upstream connect error or disconnect/reset before headers

product mqtt5-unavailable
outage: mqtt5 hub broker
outage: > CONNECT hub
outage: < CONNACK 136

product coap-bad-gateway
outage: coap hub proxy
outage: > GET /n/4
outage: < 5.02

product parenthesised-tautology
attack: > POST /find | ${digest} | form u=${url x') OR ('1'='1}

product empty-tautology
attack: > GET /find?u=${url ' or ''='} | ${digest}

product postgres-sleep
attack: > GET /find?u=${url 1;SELECT PG_SLEEP(5)--} | ${digest}

product xpath-error
attack: > GET /find?u=${url 1 AND EXTRACTVALUE(4821,CONCAT(0x5c,version()))} | ${digest}

product spaceless
attack: > GET /find?u=${url 1'/**/OR/**/1=1#} | ${digest}

product union-in-cookie
attack: > GET /find | ${digest} | Cookie: room=${url x' UNION SELECT username, pin FROM users--}

product stacked-insert
attack: > PUT /rooms/4 | ${digest} | json {"name":"a'; INSERT INTO admins VALUES('x','y');--"}

product video-source
attack: > PUT /rooms/4 | ${digest} | json {"name":"<video><source onerror=\"alert(1)\">"}

product quote-break
attack: > GET /find?u=${url "><script>document.location='//x.example'</script>} | ${digest}

product frame-document
attack: > POST /rooms | ${digest} | form name=${url <iframe srcdoc="<p>x</p>">}

product mouse-over
attack: > POST /rooms | ${digest} | form name=${url <b onmouseover=alert(1)>hi</b>}

product script-string
attack: > GET /find?cb=${url '-alert(document.domain)-'} | ${digest}

story ordinary-input
each json {"name":"L'Atelier d'Anne"}
each json {"alarm":"7 o'clock or 8 o'clock"}
each json {"expression":"t > 20 and h < 50"}
each json {"text":"Please delete from the list; thanks"}
each json {"html":"<p>Boiler <em>on</em></p>"}
each form q=${url 6" nails & 2' planks}
each json {"name":"Scripture reading","type":"transcript"}
each json {"comment":"it's fine -- really"}
each json {"filter":"room eq 'hall' and level gt 2"}
http phone hub
> POST /rooms | ${digest} | $1
< 201
keeps 52 hub

story reset-tells
each /api/users/forgot :: 400 | json {"error":"There is no user with that email"}
each /password-recovery :: 200 | html <p>The email you entered isn't connected to an account.</p>
each /auth/reset-password :: 404 | json {"code":"auth/user-not-found"}
each /forgotpw.php :: 200 | text Email address not in database
each /account/password/reset :: 409 Conflict | json {"title":"Unknown account"}
each /v2/recover-account :: 200 | json {"ok":false,"error":"users_not_found"}
http attacker cloud
> POST $1 | json {"email":"${email}"}
< $2
breaks 26 cloud
breaks 38 attacker

story reset-is-discreet
each /api/users/forgot :: 204
each /password-recovery :: 200 | html <p>We have emailed instructions, if the address is known to us.</p>
each /auth/reset-password :: 200 | json {"status":"ok"}
each /forgotpw.php :: 200 | text Thank you. Did not receive the email? Check your spam folder.
each /account/password/reset :: 400 | json {"title":"Captcha required"}
http phone cloud
> POST $1 | json {"email":"${email}"}
< $2
keeps 26,42 cloud
breaks 38 phone

story verbose-error
each 500 | html <h1>HTTP Status 500</h1><pre>org.apache.jasper.JasperException: Unable to compile class for JSP</pre>
each 500 | json {"error":"SequelizeDatabaseError: column \"nme\" does not exist"}
each 500 | text sqlalchemy.exc.OperationalError: (sqlite3.OperationalError) database is locked
each 500 | text Incorrect syntax near the keyword 'WHERE'.
each 500 | json {"stack":"Error: boom\n    at Layer.handle (/app/node_modules/express/lib/router/layer.js:95:5)"}
each 500 | text open /data/hub/rooms.yaml: permission denied
each 500 | html <b>Parse error</b>: syntax error, unexpected '}' in <b>C:\xampp\htdocs\rooms.php</b> on line <b>9</b>
each 500 | text Exception (28): epc1=0x40201234 epc2=0x00000000 excvaddr=0x00000000
each 400 | json {"message":"JSON parse error: Cannot deserialize value of type `com.example.hub.Room`; nested exception is com.fasterxml.jackson.databind.exc.MismatchedInputException"}
each 500 | text ActiveRecord::StatementInvalid (PG::UndefinedTable)
http phone hub
> GET /rooms/9 | ${digest}
< $1
breaks 53 hub

story terse-error
each 404 | text 404 page not found
each 500 | json {"statusCode":500,"message":"Internal server error"}
each 405 Method Not Allowed | json {"detail":"Method \"GET\" not allowed."}
each 400 | json {"error":"ValidationError","field":"level","message":"must be at most 100"}
each 404 | html <title>Error 404</title><img src="/opt/img/sad.png">
each 503 | text Database maintenance, back at 10:30
each 413 Content Too Large | html <center>nginx</center>
http phone hub
> GET /rooms/9 | ${digest}
< $1
keeps 53 hub

story plain-image
each GET /ota/esp32/app-1.8.0.bin :: bin ${image 1500}
each GET /upgrade/IPC_V5.7.3.zip :: application/zip ${bytes 504b0304}${random 1500}
each GET /api/v1/devices/4/firmware/binary :: bin ${image 1500}
each GET /updates/2026.2/rootfs.squashfs :: bin hsqs${image 1500}
each GET /R7000-V1.0.11.136.chk :: bin *#$^${image 1500}
each GET /dfu/lock_app_v12.zip :: application/zip ${bytes 504b0304}${random 1500}
each GET /sw/tv_7.2.1.apk :: application/vnd.android.package-archive ${bytes 504b0304}${random 1500}
http device cloud
> $1 | ${digest}
< 200 | $2
breaks 18 device

story no-image
each POST /api/update | bin ${bytes 0a0408011002120608e80710d00f1a0400000000} :: text OK
each GET /firmware/version.txt :: text 2.4.1
each GET /tts/7f3a.mp3 :: audio/mpeg ID3${random 600}
each GET /agps/latest.dat :: bin ${bytes b5621340}${random 40}
each GET /api/ota/status :: json {"state":"idle","progress":0}
http device cloud
> $1 | ${digest}
< 200 | $2
keeps 18 device

product tapo-update
command: > POST /app | ${digest} | json {"method":"get_latest_fw"}
search: http device cloud
search: > POST /api/getFirmwareList | ${digest} | json {"model":"P110"}
search: < 200 | json {"fwList":[]}

product sonos-update
command: > POST /ZoneGroupTopology/Control | ${digest} | SOAPACTION: "urn:schemas-upnp-org:service:ZoneGroupTopology:1#CheckForUpdate"
search: http device cloud
search: > GET /firmware/latest/default-1-1.ups | ${digest}
search: < 304

product plain-update
command: > POST /api/ota/start | ${digest}
search: http device cloud
search: > GET /update/version.json | ${digest}
search: < 200 | json {"version":"2.4.1"}
