@echo off
rem Opens rulekit in a browser. Closing this window stops it.
cd /d "%~dp0"
set answer=n
set /p "answer=Let phones on this network join? Type y or n, then Enter: "
set reach=
if /i "%answer:~0,1%"=="y" set reach=--lan
if not exist games mkdir games
.\rulekit.exe serve games %reach%
if errorlevel 1 pause
