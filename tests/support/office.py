"""Has LibreOffice write many files in one run, since starting it is what takes the time."""

import subprocess
from xml.sax.saxutils import escape

FILTERS = {".pdf": "writer_pdf_Export", ".docx": "MS Word 2007 XML", ".odt": "writer8"}
MACRO = """
Function Setting(name, value)
  Dim made As New com.sun.star.beans.PropertyValue
  made.Name = name : made.Value = value : Setting = made
End Function

Sub Convert(source, target, filter, password)
  text = StarDesktop.loadComponentFromURL(source, "_blank", 0, Array(Setting("Hidden", True)))
  If password = "" Then
    text.storeToURL(target, Array(Setting("FilterName", filter)))
  ElseIf filter = "writer_pdf_Export" Then
    secret = Array(Setting("EncryptFile", True), Setting("DocumentOpenPassword", password))
    text.storeToURL(target, Array(Setting("FilterName", filter), Setting("FilterData", secret)))
  ElseIf filter = "MS Word 2007 XML" Then
    Dim key As New com.sun.star.beans.NamedValue, cipher As New com.sun.star.beans.NamedValue
    key.Name = "OOXPassword" : key.Value = password
    cipher.Name = "CryptoType" : cipher.Value = "Standard"
    secret = Setting("EncryptionData", Array(key, cipher))
    text.storeToURL(target, Array(Setting("FilterName", filter), secret))
  Else
    text.storeToURL(target, Array(Setting("FilterName", filter), Setting("Password", password)))
  End If
  text.close(True)
End Sub
"""
LIBRARY = 'xmlns:library="http://openoffice.org/2000/library"'


def save_as(folder, conversions):
    """Each conversion is a source, a target and a password; the files are in `folder`."""
    calls = "".join(
        f'Convert("{(folder / source).as_uri()}", "{(folder / target).as_uri()}", '
        f'"{FILTERS[(folder / target).suffix]}", "{password}")\n'
        for source, target, password in conversions
    )
    user = folder / "profile" / "user"
    (user / "basic" / "Standard").mkdir(parents=True)
    # A profile that says it is set up keeps our macro, and needs no restart.
    (user / "registrymodifications.xcu").write_text(
        '<oor:items xmlns:oor="http://openoffice.org/2001/registry">'
        '<item oor:path="/org.openoffice.Setup/Office"><prop oor:name="ooSetupInstCompleted">'
        "<value>true</value></prop></item></oor:items>"
    )
    (user / "basic" / "script.xlc").write_text(
        f'<library:libraries {LIBRARY}><library:library library:name="Standard" '
        'library:link="false"/></library:libraries>'
    )
    (user / "basic" / "Standard" / "script.xlb").write_text(
        f'<library:library {LIBRARY} library:name="Standard">'
        '<library:element library:name="Files"/></library:library>'
    )
    (user / "basic" / "Standard" / "Files.xba").write_text(
        '<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Files" '
        f'script:language="StarBasic">{escape(MACRO)}\nSub Main\n{escape(calls)}End Sub\n'
        "</script:module>"
    )
    profile = f"-env:UserInstallation={user.parent.as_uri()}"
    command = ["soffice", profile, "--headless", "--norestore", "macro:///Standard.Files.Main"]
    subprocess.run(command, check=True, capture_output=True, timeout=180)
