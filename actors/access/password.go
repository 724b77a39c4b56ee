package access

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"

	"golang.org/x/crypto/argon2"
)

// The cost of a hash is the least that OWASP recommends for Argon2id.
const (
	hashKiB    = 19 << 10
	hashPasses = 2
	saltBytes  = 16
	hashBytes  = 32
)

// HashPassword salts and hashes a password, in the form that Argon2's own tools write.
func HashPassword(password string) string {
	salt := make([]byte, saltBytes)
	rand.Read(salt)
	return hashWith(salt, password)
}

// IsHash reports whether text could have come from HashPassword.
func IsHash(text string) bool { return saltOf(text) != nil }

func hashPrefix() string {
	return fmt.Sprintf("$argon2id$v=%d$m=%d,t=%d,p=1$", argon2.Version, hashKiB, hashPasses)
}

func hashWith(salt []byte, password string) string {
	key := argon2.IDKey([]byte(password), salt, hashPasses, hashKiB, 1, hashBytes)
	return hashPrefix() + base64.RawStdEncoding.EncodeToString(salt) + "$" + base64.RawStdEncoding.EncodeToString(key)
}

func saltOf(hash string) []byte {
	rest, known := strings.CutPrefix(hash, hashPrefix())
	encoded, _, whole := strings.Cut(rest, "$")
	salt, err := base64.RawStdEncoding.DecodeString(encoded)
	if !known || !whole || err != nil {
		return nil
	}
	return salt
}

// matches takes as long for an empty hash, so that its time does not tell which users exist.
func matches(hash, password string) bool {
	return subtle.ConstantTimeCompare([]byte(hashWith(saltOf(hash), password)), []byte(hash)) == 1
}
