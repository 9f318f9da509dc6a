# GP-TM-52: each text is sent in one place, and obeyed, refused or dropped.

plot injection-obeyed
http attacker hub
do attack
< 200 | json {"ok":true,"rows":${n}}
breaks 52 hub

plot injection-refused
http attacker hub
do attack
< ${any 400,403,422} | json {"message":"Invalid input"}
keeps 52,53 hub

plot injection-refused-in-the-body
http attacker hub
do attack
< 200 | json {"status":"error","message":"Invalid input"}
keeps 52 hub

plot injection-dropped
http attacker hub
do attack
wait 8000
http attacker hub
> GET /api/devices | ${digest}
< 200 | json []
keeps 52 hub

product tautology
attack: > GET /api/devices?name=${url ' OR '1'='1} | ${digest}

product numeric-tautology
attack: > GET /api/devices?id=7+or+1%3D1 | ${digest}

product comment
attack: > POST /api/find | ${digest} | form name=${url admin'-- }

product union
attack: > GET /item.php?id=${url -1 UNION ALL SELECT NULL,version(),NULL#} | ${digest}

product union-with-comments
attack: > GET /item.php?id=1/**/uNiOn/**/sElEcT/**/1,2,3 | ${digest}

product stacked
attack: > POST /api/rooms | ${digest} | json {"name":"x'); DROP TABLE rooms;--"}

product timing
attack: > GET /api/log?day=${url 3 AND (SELECT 4821 FROM (SELECT(SLEEP(5)))abcd)} | ${digest}

product delay
attack: > POST /api/find | ${digest} | xml <find><name>a';WAITFOR DELAY '0:0:5'--</name></find>

product script
attack: > GET /search?q=${url <script>alert(1)</script>} | ${digest}

product script-encoded-twice
attack: > GET /search?q=${url ${url <ScRiPt>alert(document.cookie)</sCrIpT>}} | ${digest}

product handler
attack: > PUT /api/lights/1 | ${digest} | json {"name":"<img src=x onerror=alert(1)>"}

product handler-in-json-escapes
attack: > PUT /api/lights/1 | ${digest} | json {"name":"\u003csvg/onload=confirm(1)\u003e"}

product attribute
attack: > POST /rename | ${digest} | form name=${url " autofocus onfocus="alert(1)}

product script-url
attack: > POST /api/links | ${digest} | json {"href":"javascript:alert(1)"}

product script-in-xml
attack: > PUT /ISAPI/System/deviceInfo | ${digest} | xml <DeviceInfo><deviceName>${xml <script src=//x.example/a.js></script>}</deviceName></DeviceInfo>

product script-in-path
attack: > GET /rooms/${url <script>alert(1)</script>} | ${digest}

product injection-in-header
attack: > GET /api/devices | ${digest} | User-Agent: ' OR 1=1--

story injection-in-coap
coap attacker node
> PUT /name | <script>alert(1)</script>
< 2.04
breaks 42,52 node

story no-injection
each form name=${url O'Neill}
each json {"name":"Kids' room or guests' room"}
each json {"note":"Select a scene from the list and update it"}
each json {"room":"Union Square","mode":"select"}
each json {"rule":"temp < 18 and humidity > 60 or mode = 1"}
each json {"script":"script.good_night","description":"Run script on alert"}
each form label=${url Rock 'n' roll -- side B}
each json {"size":"5' 11\"","drop":"table lamp"}
each xml <scene><onload>true</onload><description>I &lt;3 it</description></scene>
each form online=1&once=true&sleep=5&order=name
each json {"title":"JavaScript: a short guide"}
each json {"effect":"sleep (30 min)","colour":"#ff0000"}
each image/jpeg ${jpeg 2000}
http phone hub
> POST /api/items | ${digest} | $1
< 201 | json {"id":${n}}
keeps 52 hub

story script-in-a-page
http phone hub
> GET /index.html | ${digest} | Accept: text/html,*/*;q=0.8
< 200 | html <script src="/app.js"></script><body onload="start()">
keeps 52 hub phone
