# More credentials and personal data, and more that only look like them.

story bearer-secret
each GET /rest/items | X-OPENHAB-TOKEN: oh.hub.${token}
each POST /1/messages.json | form token=${token}&message=Door
each GET /v1/current.json?key=${sid}&q=Graz
each POST /api/v1.6/devices/plug | X-Auth-Token: BBFF-${token} | json {"t":${reading}}
each GET /api/history | Cookie: auth=${token}
each GET /api/v1/${token}/rpc?timeout=20000
each POST /services/collector | Authorization: Splunk ${sid} | json {"event":"up"}
each GET /stream | Sec-WebSocket-Protocol: access_token, ${jwt}
each POST /hook | X-Webhook-Secret: ${token} | json {"on":true}
each GET /api?apiToken=${key}
each POST /rpc | json {"id":4,"auth_key":"${token}","method":"status"}
each GET /feed | X-ApiKey: ${token}
http device cloud
> $1
< 200 | json {"n":${n}}
breaks 40 device cloud
keeps 42 cloud

story stored-secret
each json {"ap":{"ssid":"Hub","pw":"${password}"}}
each json {"smtp":{"host":"mail.example","smtpPass":"${password}"}}
each json {"api":{"encryption":{"key":"${token}abc="}}}
each json {"ota":[{"platform":"esphome","password":"${password}"}]}
each xml <wlan><WPAKey>${password}</WPAKey></wlan>
each xml <user><name>viewer</name><pwd><![CDATA[${password}]]></pwd></user>
each text wpa_passphrase=${password}~nwpa_key_mgmt=WPA-PSK~n
each text [Interface]~nPrivateKey = ${token}abc=~n
each text http_passwd=${password}~nhttp_username=admin~n
each text root.Network.PPPoE.Pass=${password}~r~n
each json {"refresh_token":"${token}"}
each json {"door":{"access_code":"${password}"}}
each json {"stream":"http://10.9.9.9/video.cgi?user=viewer&pwd=${url ${password}}"}
each text {'user': 'hub', 'password': '${password}'}
http phone device
> GET /system/dump | ${digest}
< 200 | $1
breaks 40 phone device

story harmless-setting
each json {"auth_en":true,"auth_domain":"shellyplus1-a8032ab12345"}
each json {"key":"ext_temperature_0","value":21.5}
each json {"wifi":{"ssid":"Attic","is_open":false,"pass":null}}
each json {"token_endpoint":"http://hub.example/oauth/token","grant_types":["password"]}
each json {"lastPasswordChange":"2026-01-04","changePassword":"/account/password"}
each json {"session_id":0,"session_count":3}
each json {"filter":"low_pass","cutoff":120}
each json {"bootId":"${nonce 32}","request_id":"${nonce 24}","checksum":"${nonce 40}"}
each json {"hotkey":"ctrl+alt+del","keys":["up","down"]}
each json {"user":"warden","role":"viewer"}
each text Password changed successfully
each xml <tt:PTZNode token="PTZNODETOKEN"><tt:Name>Node</tt:Name></tt:PTZNode>
each Set-Cookie: sessionid=deleted; Max-Age=0 | text bye
http phone device
> GET /system/view | ${digest}
< 200 | $1
keeps 24,40 phone device

story private-report
each json {"gps":{"lat":${lat},"lon":${lon},"alt":412}}
each json {"home":{"Latitude":${lat},"Longitude":${lon}}}
each xml <position><lat>${lat}</lat><lon>${lon}</lon></position>
each json {"geo":[${lat},${lon}]}
each form latitude=${lat}&longitude=${lon}&accuracy=8
each json {"userEmail":"${email}"}
each text name,mail~nIlse,${email}~n
each json {"phone_number":"${phone}"}
each form msisdn=4479${digits 8}
each json {"cardNumber":"${card}"}
each xml <Payment><PAN>${card}</PAN></Payment>
each json {"blood_pressure":"128/82"}
each json {"sgv":112,"direction":"Flat","device":"cgm"}
each json {"measurements":[{"type":"heart_rate","value":71}]}
each json {"patient_name":"Ilse Brandt"}
each json {"shipping_address":"${street}"}
http device cloud
> PUT /v2/state | ${digest} | $1
< 204
breaks 38 device

story public-report
each json {"voltage":230.123456,"current":1.234567}
each json {"long":"press","lat":"n/a"}
each json {"color":{"x":0.3127,"y":0.3290},"color_temp":370}
each json {"location":"Garden shed","address":"fe80::1"}
each json {"meter_id":"5412${digits 12}"}
each json {"temperature":36.6,"body":"steel"}
each json {"phone_connected":true,"phone_battery":81}
each json {"sender":"noreply@vendor.example"}
each json {"pulse_count":${n},"rate":72}
each json {"origin":"local","destination":"10.9.9.9"}
http device cloud
> PUT /v2/state | ${digest} | $1
< 204
keeps 38 device
