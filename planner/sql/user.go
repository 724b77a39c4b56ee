package sql

import (
	"slices"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// ChangeUser is CREATE, ALTER or DROP USER, GRANT or REVOKE. The user is not looked up
// until it runs, so that binding tells nobody who exists.
type ChangeUser struct {
	Action UserAction
	Name   string
	// Optional marks IF EXISTS and IF NOT EXISTS.
	Optional bool
	// Grants lists what is granted or revoked.
	Grants []schema.Grant

	password lex.Token
}

// UserAction is what a ChangeUser does.
type UserAction int

// The actions on a user.
const (
	CreateUser UserAction = iota
	SetPassword
	DropUser
	Grant
	Revoke
)

func (*ChangeUser) statement() {}

// Password is the one in the text or among the arguments. It is empty if that argument is no string.
func (c *ChangeUser) Password(arguments []schema.Value) string {
	if c.password.Kind != lex.Parameter {
		return c.password.Text
	}
	if given := arguments[c.password.Index]; given.Kind() == schema.Varchar {
		return given.Text()
	}
	return ""
}

func (r *reader) seesUserStatement() bool {
	return r.Sees("GRANT") || r.Sees("REVOKE") || r.Sees("CREATE", "USER") || r.Sees("ALTER", "USER") || r.Sees("DROP", "USER")
}

func (r *reader) changeUser() Statement {
	switch {
	case r.Accept("CREATE", "USER"):
		return &ChangeUser{Action: CreateUser, Optional: r.Accept("IF", "NOT", "EXISTS"), Name: r.userName(), password: r.password()}
	case r.Accept("ALTER", "USER"):
		return &ChangeUser{Action: SetPassword, Name: r.userName(), password: r.password()}
	case r.Accept("DROP", "USER"):
		return &ChangeUser{Action: DropUser, Optional: r.Accept("IF", "EXISTS"), Name: r.userName()}
	case r.Accept("GRANT"):
		return &ChangeUser{Action: Grant, Grants: r.grants("TO"), Name: r.userName()}
	default:
		r.Expect("REVOKE")
		return &ChangeUser{Action: Revoke, Grants: r.grants("FROM"), Name: r.userName()}
	}
}

func (r *reader) userName() string {
	name := r.Name()
	if len(name.Text) > schema.MaxUserNameBytes {
		r.Fail(name.Errorf(schema.CodeLimit, "the limit on a user's name is %d bytes", schema.MaxUserNameBytes))
	}
	return name.Text
}

// password reads the rest of the statement. Its error quotes none of it.
func (r *reader) password() lex.Token {
	r.Accept("WITH")
	introduced := r.Accept("PASSWORD") || r.Accept("IDENTIFIED", "BY")
	token := r.Next()
	if !introduced || token.Kind != lex.String && token.Kind != lex.Parameter || r.Peek().Kind != lex.End {
		r.Fail(token.Errorf(schema.CodeSyntax, "syntax error: expected WITH PASSWORD and a password in 'single quotes'"))
	}
	return token
}

// grants reads rights and their schema, up to and including the word before the user.
func (r *reader) grants(preposition string) (grants []schema.Grant) {
	var rights []schema.Right
	r.List(func() {
		word := r.ExpectOneOf("READ", "WRITE", "ADMIN", "ALL")
		for right := schema.ReadRight; right <= schema.AdminRight; right++ {
			if (word == right.String() || word == "ALL") && !slices.Contains(rights, right) {
				rights = append(rights, right)
			}
		}
	})
	r.Expect("ON")
	schemaName := schema.AllSchemas
	if !r.Accept("ALL", "SCHEMAS") {
		r.Accept("SCHEMA")
		schemaName = schema.Fold(r.Name().Text)
	}
	r.Expect(preposition)
	for _, right := range rights {
		grants = append(grants, schema.Grant{Right: right, Schema: schemaName})
	}
	return grants
}
