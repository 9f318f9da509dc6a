# Everyday traffic, whose length and order vary. Models are learned from it.

story routine-lamp
repeat 1 3
  http phone hub
  > PUT /lamp?state=${any on,off} | ${digest}
  repeat 1 3
    coap hub lamp
    > PUT /light | ${any on,off}
    < 2.04
  end
  repeat 0 1
    tls hub cloud
    > data 120
    < data 60
  end
  on phone hub
  < 200 | json {"ok":true}
  wait 4000
end
breaks 42 lamp

story routine-clips
ftp camera nas
< 220 (vsFTPd 3.0.3)
> USER porchcam
< 331 Please specify the password.
> PASS ${password}
< 230 Login successful.
repeat 0 1
  > PWD
  < 257 "/" is the current directory
end
repeat 0 1
  > CWD clips
  < 250 Directory successfully changed.
end
repeat 1 6
  > TYPE I
  < 200 Switching to Binary mode.
  > STOR clip_${digits 10}.jpg
  < 150 Ok to send data.
  < 226 Transfer complete.
  repeat 0 1
    > DELE clip_${digits 10}.jpg
    < 250 Delete operation successful.
  end
end
> QUIT
< 221 Goodbye.
breaks 24 camera nas

story routine-telemetry
mqtt sensor broker
> CONNECT sensor | sensor | ${password}
< CONNACK 0
repeat 0 1
  > SUBSCRIBE cmnd/sensor/#
  < SUBACK 0
end
repeat 1 5
  > PUBLISH1 tele/sensor/${any temperature,humidity,battery} | ${reading}
  < PUBACK
end
> DISCONNECT
breaks 24 sensor broker

story routine-viewer
rtsp player camera
> OPTIONS rtsp://camera.example/live
< 200 | Public: OPTIONS, DESCRIBE, SETUP, PLAY, PAUSE, TEARDOWN
> DESCRIBE rtsp://camera.example/live | ${digest}
< 200 | application/sdp v=0~r~ns=Live~r~nm=video 0 RTP/AVP 96~r~n
repeat 1 2
  > SETUP rtsp://camera.example/live/${any video,audio} | ${digest}
  < 200
end
repeat 1 4
  > PLAY rtsp://camera.example/live | ${digest}
  < 200
  wait 2000
  repeat 0 1
    > PAUSE rtsp://camera.example/live | ${digest}
    < 200
  end
end
> TEARDOWN rtsp://camera.example/live | ${digest}
< 200

story routine-dashboard
http tablet hub
> GET /api/rooms | ${digest}
< 200 | json [{"id":1},{"id":2}]
repeat 0 4
  > GET /api/${any lights,climate,energy} | ${digest}
  < 200 | Content-Encoding: gzip | json {"value":${reading}}
end
repeat 0 1
  > GET /api/snapshot | ${digest}
  < 200 | image/jpeg ${jpeg 6000}
end

story routine-cloud
tls thermostat cloud
> hello TLSv1.3 | 1301 TLS_AES_128_GCM_SHA256
< hello TLSv1.3 | 1301 TLS_AES_128_GCM_SHA256
repeat 1 4
  > data 300
  < data 1200
end
