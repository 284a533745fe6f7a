package cli

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sneq/sneq/internal/invalid"
)

// placeholderSignIn is how advice spells one.
const placeholderSignIn = "USER:PASSWORD@"

var (
	// signedIn matches a whole value that is an address with a password or a token, and captures that.
	// Such a one may hold any character. An @ in the path of another scheme, as in s3://lab/a@b.csv, is no sign-in.
	signedIn = regexp.MustCompile(`(?is)\b(?:nats|tls|wss?):/+(.*)@|://([^/]*:.*|[^/]*)@|` +
		`^([^/\s][^\s]*)@[\w.\-\[\]:]+:\d+$|^([\w.\-]{2,}:[^/\\\s][^\s]*)@[\w.\-]+$`)
	// secretText matches what may be a secret within a message: a URL's user, the value of a misspelt flag, or a signature.
	secretText = regexp.MustCompile(`(?i)(://)(?:[^/\s]*:\S*|[^/\s]*)(@)|((?:^|\s)-+nats\S*?=|X-Amz-(?:Signature|Security-Token)=)\S+`)

	// settingName matches a flag or a variable, before its = sign.
	settingName = regexp.MustCompile(`^[\w-]+$`)

	// secretFlags are those that are meant to take a secret.
	secretFlags = []string{"nats", "nats-token"}
	// nameFlags take any name, such as nightly@02:00, so only an address with a scheme is out of place in them.
	nameFlags       = []string{"run-id", "job", "title", "id-column", "keep", "drop"}
	secretVariables = []string{"SNEQ_NATS_TOKEN", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"}
)

// signIn returns the user and password, or the token, of a value that is an address with them.
func signIn(value string) string {
	if match := signedIn.FindStringSubmatch(value); match != nil {
		return match[1] + match[2] + match[3] + match[4]
	}
	return ""
}

// checkNoSecrets refuses an address with a password anywhere but in --nats. Any other value may end up in a log,
// a report or a published record.
func checkNoSecrets(cmd *cobra.Command, args []string) (err error) {
	check := func(place string, isName bool, values ...string) {
		for _, value := range values {
			if isName && !strings.Contains(value, ":/") {
				continue
			}
			if _, notThere := os.Stat(value); signIn(value) != "" && notThere != nil {
				err = cmp.Or(err, invalid.Errorf("%s is an address with a password or a token, which is not shown here; "+
					"give a NATS server's in SNEQ_NATS or --nats, and S3's keys in the AWS_* variables", place))
			}
		}
	}
	check("an argument", false, args...)
	cmd.Flags().Visit(func(f *pflag.Flag) {
		place := "the value of --" + f.Name + " or " + variable(f.Name)
		isName := slices.Contains(nameFlags, f.Name)
		if list, ok := f.Value.(pflag.SliceValue); ok {
			check(place, isName, list.GetSlice()...)
		} else if !slices.Contains(secretFlags, f.Name) {
			check(place, isName, f.Value.String())
		}
	})
	return err
}

// guardSecrets makes a command, and those under it, check their values once every source has given them.
func guardSecrets(cmd *cobra.Command) {
	for _, child := range cmd.Commands() {
		guardSecrets(child)
	}
	run := cmd.RunE
	if run == nil {
		return
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := checkNoSecrets(cmd, args); err != nil {
			return err
		}
		return run(cmd, args)
	}
}

// withoutSecrets hides the secrets that the command line and the variables are known to hold, and what looks like one.
func withoutSecrets(message string, cmd *cobra.Command, commandLine []string) string {
	// A secret that is shorter could be any word of the message.
	const leastLength = 8
	token, _ := cmd.Flags().GetString("nats-token")
	known := []string{token}
	for _, name := range secretVariables {
		known = append(known, os.Getenv(name))
	}
	known = slices.DeleteFunc(known, func(secret string) bool { return len(secret) < leastLength })
	hide := func(text, with string) {
		quoted := strconv.Quote(text)
		message = strings.NewReplacer(text, with, quoted[1:len(quoted)-1], with).Replace(message)
	}
	for _, value := range slices.Concat(commandLine, os.Environ()) {
		if name, rest, _ := strings.Cut(value, "="); settingName.MatchString(name) {
			value = rest
		}
		if secret := signIn(value); secret != "" {
			hide(secret+"@", "...@")
		}
	}
	for _, secret := range known {
		// It may be a bucket's name too, as on a test server, so only a whole word goes.
		wholeWord := regexp.MustCompile(`(^|\s|")` + regexp.QuoteMeta(strings.ToValidUTF8(secret, "")) + `($|[\s":])`)
		message = wholeWord.ReplaceAllString(message, "$1...$2")
	}
	return secretText.ReplaceAllStringFunc(message, func(found string) string {
		if found == "://"+placeholderSignIn {
			return found
		}
		return secretText.ReplaceAllString(found, "$1$3...$2")
	})
}
