# More credentials and personal data, and more that only look like them.

story key-in-request
each GET /external/api/update?token=${token}&v1=${n}
each GET /weatherstation/updateweatherstation.php?ID=KX41&PASSWORD=${password}&tempf=61.2&action=updateraw
each POST /trigger/door/with/key/${token}
each POST /api/v2/feeds/temp/data | X-AIO-Key: aio_${token} | json {"value":${reading}}
each GET /bot${digits 9}:${token}/sendMessage?chat_id=41&text=hi
each GET /data | Ocp-Apim-Subscription-Key: ${sid}
each GET /v3/servers | X-Auth-Token: ${token}
each GET /Items | X-Emby-Authorization: MediaBrowser Client="tv", Token="${sid}"
each GET /projects | PRIVATE-TOKEN: glpat-${token}
each GET /app/home;jsessionid=${upper ${sid}}
each GET /overview | Cookie: _ga=GA1.1.${digits 9}; remember_me=${token}
each GET /ui | Cookie: ASP.NET_SessionId=${token}
each POST /sony/system | X-Auth-PSK: ${password} | json {"method":"getPowerStatus"}
each GET /api/v1/${token}/attributes?sharedKeys=mode
each GET /update?domains=home&token=${nonce 8}-${sid}
http device cloud
> $1
< 200 | text OK
breaks 40/24 device cloud
keeps 42 cloud

story secret-in-a-message
each json {"network_key":"${sid}","pan_id":6754,"channel":15}
each json {"wifi":[{"ssid":"Attic","passphrase":"${phrase}"}]}
each xml <NewKeyPassphrase>${password}</NewKeyPassphrase>
each xml <NewPreSharedKey>${password}</NewPreSharedKey>
each xml <ParameterValueStruct><Name>Device.ManagementServer.Password</Name><Value>${password}</Value></ParameterValueStruct>
each text config wifi-iface~n~toption ssid 'Attic'~n~toption key '${password}'~n
each text network={~n  ssid="Attic"~n  psk="${password}"~n}
each text DB_HOST=10.9.9.9~nDB_PASS=${password}~n
each text WIFI:T:WPA;S:Attic;P:${password};;
each json {"broker":"mqtt://hub:${password}@10.9.9.9"}
each json {"connectionString":"HostName=hub.example;DeviceId=d1;SharedAccessKey=${token}="}
each json {"SecretAccessKey":"${token}","Expiration":"2026-03-02T11:00:00Z"}
each html <input type="password" name="wl_wpa_psk" value="${password}">
each json {"snmp":{"community":"${password}"}}
each json {"settings":"{\"mqttPwd\":\"${password}\"}"}
each json {"appKey":"${upper ${sid}}","devEUI":"${nonce 16}"}
each json {"contrasena":"${password}"}
each json {"Passwort":"${password}"}
http phone device
> GET /export | ${digest}
< 200 | $1
breaks 40 phone device

story secret-in-a-publication
each cmnd/plug/Password1 :: ${password}
each zigbee2mqtt/bridge/info :: {"config":{"mqtt":{"password":"${password}"}}}
each cmnd/plug/Backlog :: SSID1 Attic; Password1 ${password}
mqtt laptop broker midway
> PUBLISH $1 | $2
breaks 40 laptop broker

story nothing-secret
each json {"key":"KEY_VOLUMEUP_LONGPRESS","keycode":24}
each json {"key":"sensor.livingRoomTemperature2"}
each json {"session":{"timeout":300},"sessions":2,"auth":"digest"}
each json {"password_set":true,"passwordPolicy":"strong","token_expires_in":3600}
each json {"strings":{"password":"Password","login":"Log in"}}
each json {"errors":{"password":"This field is required."}}
each json {"secret":false,"secretary":"Ann"}
each json {"fingerprint":"SHA256:${b64 ${random 32}}","key_size":2048}
each json {"schema":{"password":{"type":"string","minLength":12}}}
each json {"sid":"158d0001a2b3c4","model":"magnet"}
each json {"password":"<hidden>","api_key":"***"}
each json {"wifi_pwd_len":14,"pw":0,"pwm":1023}
each text -----BEGIN CERTIFICATE-----~n${b64 ${random 48}}~n-----END CERTIFICATE-----
each Set-Cookie: csrftoken=${nonce 32}; Path=/ | text ok
each Set-Cookie: AWSALB=${nonce 40}; Path=/ | ETag: "${nonce 32}" | text ok
each application/javascript var cfg={password:e.password,token:null};if(t.password==="")return;
http phone device
> GET /api/3f2b8c1e-7a4d-4e9b-9c55-0d1e2f3a4b5c/view | ${digest}
< 200 | $1
keeps 24,40 phone device

story person-in-a-message
each json {"pos":{"latitude":"${lat}","longitude":"${lon}"}}
each json {"latitudeE7":48${digits 7},"longitudeE7":11${digits 7}}
each json {"loc":"${lat},${lon}","city":"Graz"}
each json {"wkt":"POINT(${lon} ${lat})"}
each json {"link":"https://maps.example/?q=${lat},${lon}"}
each json [{"bn":"/6/0/","n":"0","v":${lat}},{"n":"1","v":${lon}}]
each form gps_lat=${lat}&gps_lng=${lon}
each xml <Owner mail="${email}"/>
each text Alert for ${email}: smoke in the attic
each json {"contact":{"mobile":"0171 ${digits 7}"}}
each json {"caller":"${phone}"}
each json {"payment":{"number":"${card}","cvc":"${digits 3}"}}
each json {"iban":"${iban}"}
each json {"hr":72,"steps":4100,"sleep_stage":"deep"}
each json {"weight_kg":81.4,"body_fat":22.5}
each json {"resourceType":"Patient","birthDate":"1961-04-09"}
each json {"firstName":"Ilse","lastName":"Brandt"}
each json {"address":"${street}, Leeds"}
each json {"ssn":"${digits 3}-${digits 2}-${digits 4}"}
http device cloud
> POST /ingest | ${digest} | $1
< 202
breaks 38 device

story nobody-in-a-message
each json {"x":48.137154,"y":11.576124,"z":0.981}
each json {"position":[120.25,80.50,3.20],"axis":"xyz"}
each json {"lat":12.48,"unit":"ms","probe":"ping"}
each json {"bpm":128,"track":"Intro","artist":"Nobody"}
each json {"offset":"+0100","delta":"+12.50"}
each json {"iccid":"8949${digits 15}","build":"20260302101502"}
each json {"topic":"a@b","user_agent":"hub/2.4","at":"pi@raspberrypi"}
each json {"full_name":"Hall ceiling lamp","friendly_name":"Hall"}
each json {"mobile":true,"telemetry":1772409600}
each json {"diagnosis":"ok","selftest":"passed"}
each json {"zone":{"address":12,"street_light":"on"}}
each html <footer>Write to support@vendor.example</footer>
http device cloud
> POST /ingest | ${digest} | $1
< 202
keeps 38 device
