# GP-TM-18 and GP-TM-19: how updates arrive, and who looks for them.

story clear-update-fetched
each /tasmota/release/tasmota.bin.gz :: bin ${gzip ${image 5000}}
each /esp/update | User-Agent: ESP8266-http-Update | x-ESP8266-version: 1.2.0 :: Content-Disposition: attachment; filename=plug.bin | x-MD5: ${nonce 32} | bin ${image 4000}
each /gen1/SHSW-1.zip?fw=1.14.0 :: application/zip ${bytes 504b03041400000008}${random 3000}
each /releases/23.05.3/openwrt-23.05.3-ath79-squashfs-sysupgrade.bin :: bin ${bytes 27051956}${image 3000}
each /ota/v2/lamp_2.4.1.ota :: bin ${bytes 1ef1ee0b}${image 3000}
each /artifacts/release-7.mender :: application/vnd.mender-artifact ${image 3000}
each /dl/digicap.dav :: bin ${image 3000}
each /firmware/latest :: Transfer-Encoding: chunked | bin ${image 2000}
each /images/rootfs-2.4.swu :: bin 070701${image 3000}
http device cloud
> GET $1
< 200 | $2
breaks 18 device
breaks 42 cloud
keeps 18 cloud

story hawkbit
http device cloud 8080
> GET /DEFAULT/controller/v1/gate7 | Authorization: TargetToken ${sid}
< 200 | application/hal+json {"config":{"polling":{"sleep":"00:05:00"}},"_links":{"deploymentBase":{"href":"http://cloud.example/DEFAULT/controller/v1/gate7/deploymentBase/8"}}}
> GET /DEFAULT/controller/v1/gate7/softwaremodules/23/artifacts/bundle.raucb | Authorization: TargetToken ${sid}
< 200 | bin hsqs${image 3000}
breaks 18,40 device
breaks 40 cloud
keeps 19 device
keeps 42 cloud

story clear-update-pushed
each POST /update | ${digest} | multipart ------part~r~nContent-Disposition: form-data; name="update"; filename="firmware.bin"~r~nContent-Type: application/octet-stream~r~n~r~n${image 3000}~r~n------part--~r~n
each PUT /ISAPI/System/updateFirmware | ${digest} | bin ${image 3000}
each POST /cgi-bin/upgrader.cgi?action=uploadFirmware | ${digest} | bin ${image 3000}
http laptop device
> $1
< 200 | text OK
breaks 18 device
keeps 18,19 laptop

story lwm2m-package
coap server device
> PUT /5/0/0 | ${image 900}
< 2.04
breaks 18,42 device

story update-by-mqtt
each homie/plug/$implementation/ota/firmware/${nonce 32} :: ${b64 ${image 1500}}
each v2/fw/response/1/chunk/0 :: ${image 1500}
mqtt device broker
> CONNECT plug | plug | ${password}
< CONNACK 0
> SUBSCRIBE #
< SUBACK 0
< PUBLISH $1 | $2
breaks 24 device broker
breaks 18 device

story update-by-ftp
ftp device nas
< 220 Ready
> USER updater
< 331 Password required
> PASS ${password}
< 230 Logged in
> RETR firmware_v2.4.1.img
< 150 Opening BINARY mode data connection
< 226 Transfer complete
breaks 24 device nas
breaks 18 device

story encrypted-update-from-anyone
http device cloud
> GET /firmware/lamp-2.4.1.bin
< 200 | bin ${random 4000}
breaks 18 device
breaks 42 cloud

story encrypted-signed-update
each X-Signature: ${b64 ${random 64}} | bin ${random 4000}
each X-Firmware-Signature: ${nonce 128} | bin Salted__${random 4000}
http device cloud
> GET /firmware/lamp-2.4.1.bin | ${digest}
< 200 | $1
keeps 18 device

story no-update
each GET /update?field1=${reading}&field2=${n} :: 200 | text ${n}
each POST /api/devices/4/update | json {"name":"Hall"} :: 200 | json {"updated":true}
each GET /nic/update?hostname=home.example&myip=203.0.113.9 :: 200 | text good 203.0.113.9
each GET /api/info :: 200 | json {"firmware":"2.4.1","last_update":"2026-02-01"}
each GET /sounds/chime.bin :: 200 | audio/wav RIFF${image 1500}
each GET /firmware/lamp-2.4.1.bin :: 404
each GET /api/quota/rotation :: 200 | json {"total":4}
each GET /cgi-bin/status :: 200 | text ok
http device cloud
> $1 | ${digest}
< $2
keeps 18,19 device cloud

plot unprompted-search
do search
keeps 18,19 device

plot commanded-search
http phone device
do command
do search
on phone device
< 200 | json {"status":"ok"}
breaks 19 device
keeps 19 phone

plot search-after-the-reply
http phone device
do command
< 200 | json {"status":"ok"}
do search
breaks 19 device

plot both-kinds-of-search
http phone device
do command
do search
on phone device
< 200 | json {"status":"ok"}
wait 40000
do search
keeps 19 device

product shelly-ota
command: > GET /ota/check | ${digest}
search: http device cloud
search: > GET /files/firmware?type=SHSW-1 | ${digest}
search: < 200 | json {"isok":true,"data":{"version":"1.14.0"}}

product shelly-rpc
command: > POST /rpc | ${digest} | json {"id":1,"method":"Shelly.CheckForUpdate"}
search: http device cloud
search: > GET /update/Plus1PM | ${digest}
search: < 200 | json {"stable":{"version":"1.4.4","build_id":"20241011"}}

product mender
command: > POST /api/check-update | ${digest}
search: http device cloud
search: > GET /api/devices/v1/deployments/device/deployments/next?artifact_name=release-6&device_type=gate | ${digest}
search: < 204

product tasmota-upgrade
command: > GET /cm?cmnd=Upgrade%201 | ${digest}
search: http device cloud
search: > GET /ota/tasmota.bin | ${digest} | x-ESP8266-version: 14.3.0
search: < 304

product hue-update
command: > PUT /api/config | ${digest} | json {"swupdate2":{"checkforupdate":true}}
search: http device cloud
search: > GET /v1/checkUpdate?deviceTypeId=BSB002&version=1967054020 | ${digest}
search: < 200 | json {"updates":[]}

product esphome-manifest
command: > POST /button/check_for_updates/press | ${digest}
search: http device cloud
search: > GET /firmware/manifest.json | ${digest}
search: < 200 | json {"name":"plug","version":"2026.2.0"}
