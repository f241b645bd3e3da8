; A per-user installer. for_windows.py defines VERSION, BUILD_DIRECTORY, OUTPUT and COMPRESSOR.

Target amd64-unicode
SetCompressor /SOLID ${COMPRESSOR}
!if ${COMPRESSOR} == lzma
  SetCompressorDictSize 32
!endif
RequestExecutionLevel user
ManifestDPIAware true

!include LogicLib.nsh
!include MUI2.nsh
!include WinMessages.nsh
!include WinVer.nsh

; Only this directory and the files named below are ever deleted, so that whatever else people keep
; in $INSTDIR, such as their projects, outlives an upgrade and an uninstall.
!define RUNTIME "$INSTDIR\ghirbal-runtime"
!define WINDOW "$INSTDIR\ghirbal-window.exe"
!define UNINSTALLER "$INSTDIR\uninstall-ghirbal.exe"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Ghirbal"
!define FILE_TYPE "Ghirbal.Project"
; Windows 10 version 1809, the minimum for Qt 6. Early builds lack icuuc.dll, which Qt links to.
!define MIN_WINDOWS_BUILD 17763
!define EXIT_OLD_WINDOWS 3
!define EXIT_IN_USE 4
!define EXIT_NOT_WRITTEN 5

Name "$(Ghirbal)"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Ghirbal"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation
BrandingText "Ghirbal ${VERSION}"
AllowSkipFiles off

VIProductVersion "${VERSION}.0"
VIAddVersionKey /LANG=0 ProductName "Ghirbal"
VIAddVersionKey /LANG=0 FileDescription "Ghirbal installer"
VIAddVersionKey /LANG=0 FileVersion "${VERSION}"
VIAddVersionKey /LANG=0 LegalCopyright "The Ghirbal contributors"

!define MUI_ICON "${BUILD_DIRECTORY}/ghirbal.ico"
!define MUI_UNICON "${BUILD_DIRECTORY}/ghirbal.ico"
!define MUI_LANGDLL_ALLLANGUAGES
!define MUI_LANGDLL_WINDOWTITLE "Ghirbal غربال"
!define MUI_LANGDLL_INFO "Choose a language.  اختر اللغة."
!define MUI_LANGDLL_REGISTRY_ROOT HKCU
!define MUI_LANGDLL_REGISTRY_KEY "${UNINSTALL_KEY}"
!define MUI_LANGDLL_REGISTRY_VALUENAME InstallerLanguage
!define MUI_WELCOMEFINISHPAGE_BITMAP "${NSISDIR}/Contrib/Graphics/Wizard/nsis3-grey.bmp"
!define MUI_WELCOMEPAGE_TEXT "$(Welcome)"
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(ProjectsStay)"

!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE Arabic
!insertmacro MUI_RESERVEFILE_LANGDLL

!macro Text NAME ENGLISH ARABIC
  LangString ${NAME} ${LANG_ENGLISH} "${ENGLISH}"
  LangString ${NAME} ${LANG_ARABIC} "${ARABIC}"
!macroend
!insertmacro Text Ghirbal "Ghirbal" "غربال"
!insertmacro Text Project "Ghirbal project" "مشروع غربال"
!insertmacro Text Welcome \
  "Ghirbal sifts Arabic posts for insults, hatred and threats, on this computer.$\n$\nIt needs no network and no administrator, and is installed for you alone." \
  "يفرز غربال المنشورات العربية بحثًا عن الإهانات والكراهية والتهديدات، على هذا الحاسوب.$\n$\nلا يحتاج إلى شبكة ولا إلى صلاحيات مدير، ويُثبَّت لحسابك وحده."
!insertmacro Text ProjectsStay \
  "Ghirbal will be removed. Your projects, their backups and your settings stay." \
  "سيُزال غربال. تبقى مشاريعك ونسخها الاحتياطية وإعداداتك كما هي."
!insertmacro Text InUse \
  "Ghirbal is open. Close it, then try again." \
  "غربال مفتوح. أغلقه ثم أعد المحاولة."
!insertmacro Text OldWindows \
  "Ghirbal needs Windows 10 version 1809 (build ${MIN_WINDOWS_BUILD}) or later." \
  "يحتاج غربال إلى ويندوز 10 بالإصدار 1809 (النسخة ${MIN_WINDOWS_BUILD}) أو أحدث."
!insertmacro Text NotWritten \
  "This folder is closed to you. Choose another." \
  "لا تملك صلاحية الكتابة في هذا المجلد. اختر مجلدًا آخر."

!macro Stop TEXT STATUS
  MessageBox MB_ICONSTOP "${TEXT}" /SD IDOK
  SetErrorLevel ${STATUS}
  Quit
!macroend

; Windows refuses to open a loaded DLL for writing. The wildcard matches the Python of every
; release: python311.dll up to 0.2.0, and python314.dll after it.
!macro WaitUntilClosed
  FindFirst $1 $2 "${RUNTIME}\python3*.dll"
  ${DoWhile} $2 != ""
    ClearErrors
    FileOpen $0 "${RUNTIME}\$2" a
    ${IfNot} ${Errors}
      FileClose $0
      FindNext $1 $2
    ${ElseIf} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(InUse)" /SD IDCANCEL IDCANCEL`
      SetErrorLevel ${EXIT_IN_USE}
      Quit
    ${EndIf}
  ${Loop}
  FindClose $1
!macroend

!macro EditPath ACTION
  ExecWait '"${RUNTIME}\pythonw.exe" "${RUNTIME}\user_path.py" ${ACTION} "$INSTDIR"'
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

!macro AnnounceFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
  ${OrIfNot} ${AtLeastBuild} ${MIN_WINDOWS_BUILD}
    !insertmacro Stop "$(OldWindows)" ${EXIT_OLD_WINDOWS}
  ${EndIf}
  !insertmacro MUI_LANGDLL_DISPLAY
FunctionEnd

Section
  !insertmacro WaitUntilClosed
  ClearErrors
  SetOutPath "$INSTDIR"
  GetTempFileName $0 "$INSTDIR"
  ${If} ${Errors}
    !insertmacro Stop "$(NotWritten)" ${EXIT_NOT_WRITTEN}
  ${EndIf}
  Delete $0

  SetDetailsPrint textonly
  RMDir /r "${RUNTIME}" ; an earlier release's libraries must not mix with these
  File /r "${BUILD_DIRECTORY}/program/*"
  WriteUninstaller "${UNINSTALLER}"

  SetOutPath "$DOCUMENTS" ; the shortcut's working directory
  CreateShortcut "$SMPROGRAMS\Ghirbal غربال.lnk" "${WINDOW}"
  !insertmacro EditPath add

  WriteRegStr HKCU "Software\Classes\.ghirbal" "" "${FILE_TYPE}"
  WriteRegStr HKCU "Software\Classes\${FILE_TYPE}" "" "$(Project)"
  WriteRegStr HKCU "Software\Classes\${FILE_TYPE}\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "Software\Classes\${FILE_TYPE}\shell\open\command" "" '"${WINDOW}" "%1"'
  !insertmacro AnnounceFileTypes

  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "Ghirbal"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "${WINDOW},0"
  WriteRegStr HKCU "${UNINSTALL_KEY}" Publisher "The Ghirbal contributors"
  WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" InstallerLanguage $LANGUAGE
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"${UNINSTALLER}"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"${UNINSTALLER}" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
  SectionGetSize 0 $0
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" EstimatedSize $0
SectionEnd

Function un.onInit
  !insertmacro MUI_UNGETLANGUAGE
FunctionEnd

Section Uninstall
  !insertmacro WaitUntilClosed
  !insertmacro EditPath remove
  SetDetailsPrint textonly
  RMDir /r "${RUNTIME}"
  Delete "$INSTDIR\ghirbal.exe"
  Delete "${WINDOW}"
  Delete "$INSTDIR\LICENCES.txt"
  Delete "${UNINSTALLER}"
  RMDir "$INSTDIR"

  ; If Ghirbal was since installed in another directory, these belong to that copy.
  ReadRegStr $0 HKCU "${UNINSTALL_KEY}" InstallLocation
  ${If} $0 == $INSTDIR
    Delete "$SMPROGRAMS\Ghirbal غربال.lnk"
    DeleteRegKey HKCU "Software\Classes\.ghirbal"
    DeleteRegKey HKCU "Software\Classes\${FILE_TYPE}"
    DeleteRegKey HKCU "${UNINSTALL_KEY}"
    !insertmacro AnnounceFileTypes
  ${EndIf}
SectionEnd
