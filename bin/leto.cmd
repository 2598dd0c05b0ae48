@echo off
rem Runs Leto's command line on Windows, from a checkout or from the unpacked distribution.
rem It gives Java the options of bin/leto, where their reasons are, but for those for few cores.
rem There are no blocks in brackets here, since a bracket in a folder's name would end one.
setlocal DisableDelayedExpansion
for %%F in ("%~dp0..") do set "home=%%~fF"

set "java=%JAVA_HOME%\bin\java.exe"
if not defined JAVA_HOME for %%F in (java.exe) do set "java=%%~$PATH:F"
if not defined java goto no_java
if not exist "%java%" goto no_java

set "lib=%home%\lib"
if not exist "%home%\pom.xml" goto built
set "lib=%home%\cli\target\leto\lib"
if exist "%lib%\leto-cli.jar" goto built
echo leto: building, because the build is missing 1>&2
call mvn -B -q -f "%home%\pom.xml" -DskipTests -Dmaven.test.skip -pl cli -am package 1>&2
if errorlevel 1 goto no_build
:built

set "instance=instance"
if defined LETO_INSTANCE set "instance=%LETO_INSTANCE%"
set "command="
:next_word
if "%~1"=="" goto start
set "word=%~1"
shift
if "%word%"=="--instance" goto instance
if not defined command if not "%word:~0,1%"=="-" set "command=%word%"
rem Only these commands load plug-ins. The words of the others may be any text, which cmd cannot compare safely.
if not defined command goto next_word
if "%command%"=="run" goto next_word
if "%command%"=="data" goto next_word
if "%command%"=="config" goto next_word
goto start
:instance
set "instance=%~1"
shift
goto next_word

:start
set "options=-XX:MaxRAMPercentage=50 -XX:ErgoHeapSizeLimit=1g -XX:+ExitOnOutOfMemoryError -XX:-UsePerfData"
set "options=%options% -Dfile.encoding=UTF-8 -Dio.netty.leakDetection.level=disabled --enable-native-access=ALL-UNNAMED"
set "quick=-XX:TieredStopAtLevel=1"
for %%C in (run perf data create user) do if "%command%"=="%%C" set "quick="

"%java%" %options% %quick% "-Dleto.home=%home%" -cp "%lib%\leto-cli.jar;%instance%\lib\*" %JAVA_OPTS% io.letomq.cli.Main %*
exit /b %errorlevel%

:no_java
echo leto: cannot find java.exe. Install Java 17 or newer, or point JAVA_HOME at it. 1>&2
exit /b 1

:no_build
echo leto: the build failed. It needs Maven 3.8 or newer, whose errors are above. 1>&2
exit /b 1
