apt_install firefox-esr
