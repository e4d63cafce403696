apt_install gdb
