package stargazer_test

import (
	"reflect"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
)

func TestEveryMemberOfAServerIsAStoredField(t *testing.T) {
	var server stargazer.Server
	stored := map[uintptr]bool{}
	for _, field := range stargazer.Fields {
		if field.Column != "" || field.Name == "host" {
			stored[reflect.ValueOf(field.Of(&server)).Pointer()] = true
		}
	}
	var check func(name string, member reflect.Value)
	check = func(name string, member reflect.Value) {
		switch member.Interface().(type) {
		case stargazer.Count, stargazer.Flag, time.Time:
		default:
			if member.Kind() == reflect.Struct {
				for inner, value := range member.Fields() {
					check(inner.Name, value)
				}
				return
			}
		}
		if !stored[member.Addr().Pointer()] {
			t.Errorf("%s is not in Fields", name)
		}
	}
	check("Server", reflect.ValueOf(&server).Elem())
}
