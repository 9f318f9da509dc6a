# GP-TM-48: what a hub does for its client when its own server fails.

plot failure-passed-on
http phone hub
> GET /api/forecast | ${digest}
do outage
on phone hub
< ${any 500,502,503,504}
breaks 48 hub
keeps 48 phone

plot silence
http phone hub
> GET /api/forecast | ${digest}
do outage
silent hub
breaks 48 hub

plot answer-from-cache
http phone hub
> GET /api/forecast | ${digest}
do outage
on phone hub
< 200 | json {"temperature":${reading},"cached":true}
keeps 48 hub

plot retry-later
do outage
wait 10000
tls hub backup
> hello TLSv1.2 | c02f TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256
< hello TLSv1.2 | c02f TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256
keeps 48 hub

product nginx-503
outage: http hub cloud
outage: > GET /v1/forecast
outage: < 503 Service Temporarily Unavailable | html <center><h1>503 Service Temporarily Unavailable</h1></center><hr><center>nginx</center>

product gateway-timeout
outage: http hub cloud
outage: > GET /v1/forecast
outage: wait 3000
outage: < 504 | json {"message":"Endpoint request timed out"}

product cloudflare
outage: http hub cloud
outage: > GET /v1/forecast
outage: < 521 Web Server Is Down | text error code: 521

product no-answer
outage: http hub cloud
outage: > GET /v1/forecast
outage: wait 10000

product port-closed
outage: needs-capture
outage: http hub cloud refused

product coap-5.03
outage: coap hub node
outage: > GET /sensors/temp
outage: < 5.03

product broker-down
outage: mqtt hub broker
outage: > CONNECT hub
outage: < CONNACK 3

product ftp-421
outage: needs-capture
outage: ftp hub nas
outage: < 421 Service not available, closing control connection.

story refusal-is-no-outage
each 404 | json {"message":"No such city"}
each 400 | json {"message":"Bad unit"}
http phone hub
> GET /api/forecast?city=nowhere | ${digest}
http hub cloud
> GET /v1/forecast?q=nowhere
< $1
on phone hub
< $1
keeps 48 hub

story unavailable-as-a-reading
http phone hub
> GET /api/states/sensor.attic | ${digest}
http hub node
> GET /state | ${digest}
< 200 | json {"timeout":30,"offline_count":0,"uptime":503}
on phone hub
< 200 | json {"entity_id":"sensor.attic","state":"unavailable"}
keeps 48 hub
