# GP-TM-26 and GP-TM-53: what replies give away.

story recovery-tells
each /password/email :: 422 | json {"errors":{"email":["We can't find a user with that email address."]}}
each /wp-login.php?action=lostpassword :: 200 | html <div id="login_error">Error: There is no account with that username or email address.</div>
each /api/forgot-password :: 404 | json {"message":"User not found"}
each /users/password :: 200 | html <h2>Forgot your password?</h2><li>Email not found</li>
each /v1/accounts:sendOobCode?requestType=PASSWORD_RESET :: 400 | json {"error":{"code":400,"message":"EMAIL_NOT_FOUND"}}
each /auth/forgotPassword :: 400 | json {"__type":"UserNotFoundException"}
each /account/recover :: 200 | json {"success":false,"reason":"This e-mail address is not registered"}
each /api/noauth/resetPasswordByEmail :: 400 | json {"message":"Unable to find user by email"}
each /reset_pwd.cgi :: 200 | text Unknown user
each /api/password-reset :: 200 | json {"exists":false}
each /forgot :: 200 | Content-Encoding: gzip | html <p>That account doesn&#39;t exist.</p>
http attacker cloud
> POST $1 | form email=${url ${email}}
< $2
breaks 26 cloud
breaks 38 attacker

story recovery-keeps-quiet
each /accounts/password_reset/ :: 302 | Location: /accounts/password_reset/done/
each /api/forgot-password :: 200 | json {"message":"If an account exists for that address, a link has been sent."}
each /users/password :: 200 | html <p>If your email address exists in our database, you will receive a password recovery link.</p>
each /api/password-reset :: 202
each /account/recover :: 200 | html <p>Check your inbox. If no account is registered with this address, no mail will arrive.</p>
each /forgot :: 400 | json {"message":"Invalid email format"}
each /forgot :: 429 | json {"message":"Too many requests"}
http phone cloud
> POST $1 | form email=${url ${email}}
< $2
keeps 26,42 cloud
breaks 38 phone

story not-a-recovery
each GET /api/users/41 :: 404 | json {"message":"User not found"}
each POST /api/factory-reset :: 404 | json {"message":"Device not found"}
each POST /api/counters/reset :: 404 | json {"message":"Counter does not exist"}
http phone hub
> $1 | ${digest}
< $2
keeps 26,53 hub

story error-with-internals
each 500 | text Traceback (most recent call last):~n  File "/srv/app/views.py", line 41, in get~nKeyError: 'room'
each 500 | html <title>OperationalError at /api/rooms</title><p>You're seeing this error because you have <code>DEBUG = True</code> in your Django settings file.</p>
each 500 | html <pre>TypeError: Cannot read properties of undefined (reading &#39;id&#39;)<br> &nbsp; &nbsp;at /usr/src/app/routes/rooms.js:14:22<br></pre>
each 500 | json {"status":500,"error":"Internal Server Error","trace":"java.lang.NullPointerException\n\tat com.example.hub.RoomController.get(RoomController.java:41)"}
each 200 | html <b>Warning</b>:  Undefined array key "room" in <b>/var/www/html/rooms.php</b> on line <b>12</b>
each 200 | html <b>Fatal error</b>:  Uncaught PDOException: SQLSTATE[42S02]: Base table or view not found
each 500 | text You have an error in your SQL syntax; check the manual that corresponds to your MariaDB server version
each 400 | json {"error":"SQLITE_ERROR: no such column: room"}
each 500 | json {"detail":"ERROR: duplicate key value violates unique constraint \"rooms_pkey\""}
each 500 | json {"message":"Query failed","query":"SELECT id, name FROM rooms WHERE id = 7"}
each 500 | text System.NullReferenceException: Object reference not set to an instance of an object.~r~n   at Hub.Rooms.Get(Int32 id) in C:\src\Hub\Rooms.cs:line 41
each 500 | text panic: runtime error: index out of range [3] with length 2~n~ngoroutine 17 [running]:
each 500 | text /usr/lib/lua/luci/dispatcher.lua:461: attempt to index a nil value~nstack traceback:
each 404 | json {"error":"ENOENT: no such file or directory, open '/opt/hub/data/rooms.json'"}
each 500 | Content-Encoding: gzip | html <h1>NoMethodError in RoomsController#show</h1><code>app/controllers/rooms_controller.rb:9:in `show'</code>
each 502 | json {"message":"connect ECONNREFUSED 10.200.0.5:5432"}
each 500 | soap <s:Envelope><s:Body><s:Fault><faultstring>ORA-00942: table or view does not exist</faultstring></s:Fault></s:Body></s:Envelope>
http phone hub
> GET /api/rooms/7 | ${digest}
< $1
breaks 53 hub

story error-with-internals-elsewhere
coap phone node
> GET /sensors/9
< 5.00 | assert failed: read_sensor /home/build/fw/main/sensor.c:88
breaks 53 node

story plain-error
each 500 | html <h1>Whitelabel Error Page</h1><p>This application has no explicit mapping for /error, so you are seeing this as a fallback.</p><div>There was an unexpected error (type=Internal Server Error, status=500).</div>
each 500 | html <h1>Server Error (500)</h1>
each 404 | html <!DOCTYPE HTML PUBLIC "-//IETF//DTD HTML 2.0//EN"><h1>Not Found</h1><p>The requested URL /api/rooms/7 was not found on this server.</p>
each 404 | html <pre>Cannot GET /api/rooms/7</pre>
each 404 | json {"timestamp":"2026-03-02T10:15:02.120+00:00","status":404,"error":"Not Found","path":"/api/rooms/7"}
each 500 | json {"error":"internal_error","trace_id":"${nonce 32}"}
each 400 | json {"message":"Please select a room from the list"}
each 400 | json {"message":"Syntax error at line 1, column 14 of the request"}
each 403 | application/problem+json {"type":"https://docs.example/errors/home/forbidden.html","title":"Forbidden"}
each 500 | html <link href="/static/css/error.css"><script src="/lib/js/app.js"></script><h1>Something went wrong</h1>
each 404 | Content-Encoding: gzip | html <h1>Page not found</h1><a href="/home/index.php">Home</a>
each 200 | json {"storage":"/mnt/sdcard/record","exceptions":0,"stack":"lwip"}
http phone hub
> GET /api/rooms/7 | ${digest}
< $1
keeps 53 hub
