package expr

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/troupe-db/troupe/schema"
)

// toChar formats a number or a moment by Oracle's format models, in which FM turns padding off.
func toChar(in *invocation) (schema.Value, error) {
	var (
		formatted string
		err       error
	)
	switch v := in.args[0]; {
	case len(in.args) == 2 && v.Kind().IsNumeric():
		formatted, err = formatNumber(v, in.text(1))
	case len(in.args) == 2 && (v.Kind().HasDay() || v.Kind() == schema.Time):
		formatted, err = formatMoment(v.Time(), in.text(1))
	default:
		formatted = v.String()
	}
	return schema.StringValue(formatted), err
}

func unsupportedModel(model string) error {
	return schema.Errorf(schema.CodeUnsupported, "the format %q of TO_CHAR is not supported", model)
}

// modelElement matches quoted text, an element, or a letter that is part of neither.
var modelElement = regexp.MustCompile(`(?i)"[^"]*"|YYYY|YY|MONTH|MON|MM|MI|DDD|DD|DAY|DY|HH24|HH12|HH|SS|FF\d?|AM|PM|FM|[A-Z]`)

// modelFields gives the elements that SimpleDateFormat has too.
var modelFields = map[string]dateField{
	"YYYY": {letter: 'y', width: 4}, "YY": {letter: 'y', width: 2},
	"MONTH": {letter: 'M', width: 9}, "MON": {letter: 'M', width: 3}, "MM": {letter: 'M', width: 2},
	"DDD": {letter: 'D', width: 3}, "DD": {letter: 'd', width: 2},
	"DAY": {letter: 'E', width: 9}, "DY": {letter: 'E', width: 3},
	"HH24": {letter: 'H', width: 2}, "HH12": {letter: 'h', width: 2}, "HH": {letter: 'h', width: 2},
	"MI": {letter: 'm', width: 2}, "SS": {letter: 's', width: 2},
	"AM": {letter: 'a', width: 2}, "PM": {letter: 'a', width: 2},
}

func formatMoment(t time.Time, model string) (formatted string, err error) {
	padding := 1
	formatted = modelElement.ReplaceAllStringFunc(model, func(element string) string {
		name := strings.ToUpper(element)
		switch field, known := modelFields[name]; {
		case known && field.isNumeric():
			return fmt.Sprintf("%0*d", padding*field.width, field.number(t))
		case known:
			return fmt.Sprintf("%-*s", padding*field.width, casedLike(element, t.Format(field.layout())))
		case name[0] == '"':
			return strings.Trim(element, `"`)
		case name == "Q":
			return strconv.Itoa(int(t.Month()+2) / 3)
		case name == "D":
			return strconv.Itoa(int(t.Weekday()) + 1)
		case strings.HasPrefix(name, "FF"):
			return fmt.Sprintf("%09d", t.Nanosecond())[:(name + "9")[2]-'0']
		case name == "FM":
			padding = 1 - padding
		default:
			err = unsupportedModel(model)
		}
		return ""
	})
	return formatted, err
}

// casedLike spells a name as its element is spelt: MON, Mon or mon.
func casedLike(element, name string) string {
	switch element {
	case strings.ToUpper(element):
		return strings.ToUpper(name)
	case strings.ToLower(element):
		return strings.ToLower(name)
	default:
		return name
	}
}

var numberModel = regexp.MustCompile(`(?i)^(FM)?(\$?)([09,]*)(?:(\.)([09]*))?$`)

// formatNumber leaves room for a sign, and gives #s if the model has too few digits.
func formatNumber(v schema.Value, model string) (string, error) {
	parts := numberModel.FindStringSubmatch(model)
	if parts == nil || len(model) > schema.MaxDecimalDigits {
		return "", unsupportedModel(model)
	}
	compact, currency, wholeModel, point, fractionModel := parts[1] != "", parts[2], parts[3], parts[4], parts[5]
	rounded, err := schema.Cast(v, schema.DecimalType(0, int32(len(fractionModel))))
	if err != nil {
		return "", err
	}
	digits, negative := strings.CutPrefix(rounded.String(), "-")
	whole, fraction, _ := strings.Cut(digits, ".")
	if whole == "0" && fraction != "" {
		whole = ""
	}
	width := len(model) - len(parts[1]) + 1
	whole, fits := fillDigits(wholeModel, whole)
	if !fits {
		return strings.Repeat("#", width), nil
	}
	if compact {
		width, fraction = 0, fraction[:max(len(strings.TrimRight(fraction, "0")), strings.LastIndex(fractionModel, "0")+1)]
	}
	return fmt.Sprintf("%*s", width, strings.Repeat("-", oneIf(negative))+currency+whole+point+fraction), nil
}

// fillDigits writes digits into a model from the right, with zeros as far as its first 0.
func fillDigits(model, digits string) (filled string, fits bool) {
	for ; model != "" && (digits != "" || strings.Contains(model, "0")); model = model[:len(model)-1] {
		switch {
		case strings.HasSuffix(model, ","):
			filled = "," + filled
		case digits == "":
			filled = "0" + filled
		default:
			filled, digits = digits[len(digits)-1:]+filled, digits[:len(digits)-1]
		}
	}
	return filled, digits == ""
}
