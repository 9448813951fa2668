package x11

import (
	"encoding/binary"
)

const cookieScheme = "MIT-MAGIC-COOKIE-1"

// The families of an entry in an Xauthority file.
const (
	thisMachine = 256
	anyMachine  = 65535
)

// Authority is an Xauthority file that has one cookie for every display.
func Authority(cookie []byte) []byte {
	file := binary.BigEndian.AppendUint16(nil, anyMachine)
	for _, field := range []string{"", "", cookieScheme, string(cookie)} {
		file = append(binary.BigEndian.AppendUint16(file, uint16(len(field))), field...)
	}
	return file
}

// Cookie finds that of a display of this machine in an Xauthority file, or returns nil.
func Cookie(file []byte, hostname, display string) []byte {
	for len(file) >= 2 {
		family := binary.BigEndian.Uint16(file)
		file = file[2:]
		var fields [4]string
		for i := range fields {
			if len(file) < 2 || len(file) < 2+int(binary.BigEndian.Uint16(file)) {
				return nil
			}
			end := 2 + int(binary.BigEndian.Uint16(file))
			fields[i], file = string(file[2:end]), file[end:]
		}
		here := family == anyMachine || family == thisMachine && fields[0] == hostname
		if here && (fields[1] == "" || fields[1] == display) && fields[2] == cookieScheme {
			return []byte(fields[3])
		}
	}
	return nil
}
