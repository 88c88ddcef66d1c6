@echo off
rem Starts the dagctl.jar in the folder above this one, with the options of the launcher beside it.
setlocal
set "DAGCTL_JAVA=java"
if defined JAVA_HOME set "DAGCTL_JAVA=%JAVA_HOME%\bin\java"
set "SNOWFLAKE_DISABLE_MINICORE=true"
"%DAGCTL_JAVA%" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Dsun.misc.unsafe.memory.access=allow %DAGCTL_JAVA_OPTS% -jar "%~dp0..\dagctl.jar" %*
exit /b %ERRORLEVEL%
