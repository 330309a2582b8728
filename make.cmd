@echo off
rem For Windows, which has no make: ".\make play" or ".\make test". Further words are passed on.
setlocal
cd /d "%~dp0"
if not defined PYTHON set PYTHON=py -3
set INSTALL=.venv\Scripts\python -m pip install --quiet --disable-pip-version-check --editable
if "%~1"=="play" set "WANTED=." & set "RUN=nlk_cli play"
if "%~1"=="test" set "WANTED=.[test]" & set "RUN=pytest --numprocesses=auto --maxprocesses=4"
if not defined RUN echo Write .\make play or .\make test & exit /b 2

if exist .venv\made goto install
%PYTHON% -c "import sys; sys.exit(sys.version_info < (3, 11))"
if errorlevel 1 echo NLK needs Python 3.11 or later, from python.org. & exit /b 1
%PYTHON% -m venv .venv
if errorlevel 1 exit /b 1
echo made> .venv\made

:install
fc /b pyproject.toml .venv\has-%1 >nul 2>nul
if not errorlevel 1 if exist .venv\has-%1 goto run
%INSTALL% "%WANTED%"
if errorlevel 1 exit /b 1
%INSTALL% ".[fast]" --only-binary=numba,llvmlite,numpy 2>.venv\tried-fast
if errorlevel 1 echo Numba could not be installed, so there is no expert.
copy /y pyproject.toml .venv\has-%1 >nul

:run
.venv\Scripts\python -m %RUN% %2 %3 %4 %5 %6 %7 %8 %9
