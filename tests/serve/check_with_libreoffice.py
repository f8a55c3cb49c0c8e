"""Has a headless LibreOffice Writer proofread a paragraph through a server, and prints the marks as JSON.

Run it with a Python that can import `uno`:  check_with_libreoffice.py PROFILE_FOLDER BASE_URL KEY TEXT
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.lang import Locale

CHINESE = Locale("zh", "CN", "")


def connect(pipe, office):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    while office.poll() is None:
        try:
            return resolver.resolve(f"uno:{pipe}StarOffice.ComponentContext").ServiceManager
        except NoConnectException:
            time.sleep(0.2)
    sys.exit("LibreOffice did not start")


def write_settings(profile, **settings):
    """What the dialog "LanguageTool Server" stores."""
    path = "/org.openoffice.Office.Linguistic/GrammarChecking/LanguageTool"
    items = "".join(
        f'<prop oor:name="{name}"><value>{value}</value></prop>' for name, value in settings.items()
    )
    (profile / "user").mkdir(parents=True)
    item = f'<item oor:path="{path}">{items}</item>'
    (profile / "user/registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{item}</oor:items>'
    )


def proofread(services, text):
    desktop = services.createInstance("com.sun.star.frame.Desktop")
    hidden = (PropertyValue(Name="Hidden", Value=True),)
    document = desktop.loadComponentFromURL("private:factory/swriter", "_blank", 0, hidden)
    document.Text.String = text
    document.Text.createEnumeration().nextElement().CharLocaleAsian = CHINESE
    paragraph = document.getFlatParagraphIterator(2, False).getFirstPara()
    iterator = services.createInstance("com.sun.star.linguistic2.ProofreadingIterator")
    result = iterator.checkSentenceAtPosition(document, paragraph, text, CHINESE, 0, len(text), -1)
    desktop.terminate()
    return [[error.nErrorStart, error.nErrorLength, *error.aSuggestions] for error in result.aErrors]


if __name__ == "__main__":
    folder, url, key, text = sys.argv[1:]
    write_settings(Path(folder), IsEnabled="true", BaseURL=url, Username="me", ApiKey=key)
    pipe = f"pipe,name=zhupi{os.getpid()};urp;"
    command = ["soffice", "--headless", f"-env:UserInstallation={Path(folder).as_uri()}", f"--accept={pipe}"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as office:
        try:
            print(json.dumps(proofread(connect(pipe, office), text)))  # noqa: T201
            office.wait(60)
        finally:
            office.terminate()
