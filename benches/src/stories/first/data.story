# GP-TM-38 and GP-TM-40: personal data and credentials outside logins.

story token-in-request
each GET /api/states | Authorization: Bearer ${jwt}
each GET /api/${token}/lights
each POST /api/v1/${token}/telemetry | json {"temperature":${reading}}
each GET /update?api_key=${key}&field1=${reading}
each GET /data/2.5/weather?id=2988507&appid=${sid}
each GET /v1/devices?access_token=${token}
each GET /api/printer | X-Api-Key: ${upper ${sid}}
each GET /clip/v2/resource/light | hue-application-key: ${token}
each GET /library/sections?X-Plex-Token=${key}
each POST /api/v2/write?bucket=home | Authorization: Token ${token} | text temp,room=hall value=${reading}
each GET /status.php | Cookie: lang=en; PHPSESSID=${sid}
each GET /api/me | Cookie: connect.sid=s%3A${token}
each GET /cgi-bin/luci/;stok=${sid}/api/misystem/status
each GET /admin/api.php?summary&auth=${sid}${sid2}
each POST /input/post | form node=1&json={power:${n}}&apikey=${sid}
each GET /webapi/entry.cgi?api=SYNO.Core.System&method=info&_sid=${token}
http device cloud
> $1
< 200 | json {"ok":true}
breaks 40 device cloud
keeps 18,19,24 device
keeps 42 cloud

story credential-in-a-setting
each POST /api/wifi | ${digest} | json {"ssid":"Attic","psk":"${password}"}
each POST /rpc | ${digest} | json {"method":"WiFi.SetConfig","params":{"config":{"sta":{"ssid":"Attic","pass":"${json ${odd}}"}}}}
each GET /settings/sta?enabled=1&ssid=Attic&key=${password} | ${digest}
each GET /cm?cmnd=MqttPassword%20${url ${password}} | ${digest}
each POST /wifisave | ${digest} | form s=Attic&wpa_passphrase=${url ${phrase}}
each PUT /ISAPI/System/Network/ftp/1 | ${digest} | xml <FTPNotification><userName>cam</userName><password>${xml ${odd}}</password></FTPNotification>
each POST /api/cameras | ${digest} | json {"source":"rtsp://viewer:${password}@10.9.9.9:554/stream1"}
each POST /api/account/password | ${digest} | json {"oldPassword":"${password}","newPassword":"${password2}"}
each POST /api/provision | ${digest} | json {"blob":"${b64 {"ssid":"Attic","password":"${password}"}}"}
each POST /api/config | ${digest} | Content-Encoding: gzip | json {"mqtt":{"user":"hub","password":"${password}"}}
each POST /setup.cgi | ${digest} | multipart ------part~r~nContent-Disposition: form-data; name="smtp_password"~r~n~r~n${password}~r~n------part--~r~n
http phone device
> $1
< 200 | json {"ok":true}
breaks 40 phone device
keeps 24 phone device

story credential-in-a-reply
each json {"wifi":{"ssid":"Attic","password":"${password}"}}
each text var alias="porch";~nvar user1_name="viewer";~nvar user1_pwd="${password}";
each text table.Email.UserName=cam~r~ntable.Email.Password=${password}~r~n
each xml <config><pppoe user="line4" passwd="${password}"/></config>
each Content-Encoding: gzip | json {"client_id":"hub","client_secret":"${token}"}
each text -----BEGIN PRIVATE KEY-----~n${token}${b64 ${random 18}}~n-----END PRIVATE KEY-----
each text mqtt:~n  broker: 10.9.9.9~n  password: ${password}~n
each json {"localKey":"${key}","devId":"bf${nonce 18}"}
http phone device
> GET /backup | ${digest}
< 200 | $1
breaks 40 phone device

story credential-in-a-datagram
each udp :: {"cmd":"setwifi","ssid":"Attic","password":"${password}"}
each udp :: AT+WSKEY=WPA2PSK,AES,${password}~r
each tcp :: {"netif":{"set_stainfo":{"ssid":"Attic","password":"${password}","key_type":3}}}
each coap :: PUT /config?token=${token} | on
$1 phone device
> $2
breaks 40 phone device

story no-credential
each json {"password":"********","user":"viewer"}
each json {"password":"","has_password":true,"auth":false}
each json {"token_type":"bearer","tokens_left":41,"key":"volume"}
each json {"bypass":"enabled","compass":"north","passive":"always","pass_count":12}
each json {"pin":13,"mode":"output","gpio":{"pin":4}}
each json {"sha256":"${nonce 64}","etag":"${nonce 32}","uuid":"${nonce 8}-${nonce 4}-4${nonce 3}-a${nonce 3}-${nonce 12}"}
each json {"public_key":"${b64 ${random 32}}","key_mgmt":"WPA-PSK","auth_mode":"wpa2"}
each json {"nextPageToken":"${nonce 12}","items":[]}
each json {"password":"$2b$12$${nonce 53}"}
each json {"password":"${b64 Salted__${random 56}}"}
each text PWD=/home/pi~nSHELL=/bin/sh
each json {"selftest":{"pass":true,"fail":false}}
each html <label>Password: <input type="password" name="password" value=""></label>
each Set-Cookie: theme=dark; Path=/ | json {"ok":true}
http phone device
> GET /settings | ${digest}
< 200 | $1
keeps 24,40 phone device

story personal-data-in-request
each POST /pub | ${digest} | json {"_type":"location","lat":${lat},"lon":${lon},"batt":${digits 2}}
each GET /?id=tracker4&lat=${lat}&lon=${lon}&speed=0 | ${digest}
each POST /api/webhook/phone | ${digest} | json {"type":"update_location","data":{"gps":[${lat},${lon}],"gps_accuracy":12}}
each POST /track | ${digest} | json {"type":"Point","coordinates":[${lon},${lat}]}
each GET /forecast?ll=${lat}%2C${lon} | ${digest}
each POST /track | ${digest} | xml <gpx><trkpt lat="${lat}" lon="${lon}"/></gpx>
each POST /register | ${digest} | form owner=${url ${email}}&plan=free
each POST /alerts | ${digest} | json {"notify":["${email}"]}
each POST /pay | ${digest} | json {"pan":"${card}","exp":"04/29"}
each POST /pay | ${digest} | form cc_number=${card}&amount=12
each POST /billing | ${digest} | json {"account":"${iban}"}
each POST /sms | ${digest} | form To=${url ${phone}}&Body=Door+open
each POST /vitals | ${digest} | json {"heartRate":${digits 2},"spo2":97}
each POST /vitals | ${digest} | json {"systolic":128,"diastolic":82}
each POST /entries | ${digest} | json {"glucose":6.1,"unit":"mmol/L"}
each POST /profile | ${digest} | json {"date_of_birth":"1984-07-19","street_address":"${street}"}
each POST /events | ${digest} | form data=${url ${b64 {"email":"${email}"}}}
each POST /events | ${digest} | Content-Encoding: gzip | json {"latitude":${lat},"longitude":${lon}}
each POST /raw | ${digest} | text $GPRMC,101502,A,48${digits 2}.${digits 3},N,011${digits 2}.${digits 3},E,0.0,0.0,020326,,*6A
http device cloud
> $1
< 200 | json {"ok":true}
breaks 38 device
keeps 38 cloud

story personal-data-in-reply
each json {"latitude":${lat},"longitude":${lon},"time_zone":"Europe/Vienna"}
each html <td>Owner</td><td>${email}</td>
each xml <contact><phoneNumber>${phone}</phoneNumber></contact>
each Transfer-Encoding: chunked | json {"units":"metric","theme":"dark","language":"en","owner_email":"${email}"}
http phone hub
> GET /api/config | ${digest}
< 200 | $1
breaks 38 hub
keeps 38 phone

story personal-data-through-a-broker
mqtt hub broker
> CONNECT hub | hub | ${password}
< CONNACK 0
> SUBSCRIBE owntracks/#
< SUBACK 0
mqtt phone broker
> CONNECT phone | phone | ${password2}
< CONNACK 0
> PUBLISH owntracks/owner/phone | {"_type":"location","lat":${lat},"lon":${lon}}
on hub broker
< PUBLISH owntracks/owner/phone | {"_type":"location","lat":${lat},"lon":${lon}}
breaks 24 hub phone broker
breaks 38 phone broker
keeps 38 hub

story personal-data-in-coap
coap tracker cloud
> POST /t | {"lat":${lat},"lng":${lon}}
< 2.04
breaks 38 tracker
breaks 42 cloud

story no-personal-data
each json {"temperature":48.137154,"humidity":11.576124}
each json {"xy":[0.457312,0.409921],"accel":[12.503311,45.120934]}
each text 21.503311,48.120934
each json {"energy_wh":4${digits 15},"ts":1772409600${digits 6}}
each json {"serial":"4111111111111111"}
each json {"latency":48.137154,"long_press":true,"platform":"esp32"}
each json {"location":"kitchen","position":40}
each json {"address":"0x76","ip_address":"10.9.9.9","mac_address":"02:00:5e:10:00:01"}
each json {"icon":"logo@2x.png","unit":"getty@tty1.service","package":"mqtt@5.3.0"}
each json {"health":"ok","battery_health":97,"heartbeat":60,"pulse":${n}}
each json {"email_enabled":false,"email":"","phone":null,"gps":"off"}
each json {"card":"sd0","sd_card":"mounted","pan":120,"tilt":15}
each json {"lat":0,"lon":0}
each json {"pressure":1013.25,"weight":0.4,"name":"Hall lamp"}
each json {"location":"${b64 ${random 64}}"}
each bin ${gzip ${image 900}}
each bin ${random 700}
http device cloud
> POST /report | ${digest} | $1
< 204
keeps 18,38,40 device
