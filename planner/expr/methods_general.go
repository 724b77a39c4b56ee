package expr

import (
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// generalMethods are those of any value, and of numbers, booleans and dates.
func generalMethods() []method {
	number, date, dates := on(schema.ClassNumber), on(schema.ClassMoment), on(schema.ClassMoment, schema.ClassMoment)
	order := func(args []schema.Value) int { return schema.CompareDocuments(args[0], args[1]) }
	all := []method{
		on(anyClass).is("toString", schema.Varchar, func(args []schema.Value) schema.Value { return schema.StringValue(args[0].String()) }),
		on(anyClass, anyClass).tests("equals", func(args []schema.Value) bool { return order(args) == 0 }),
		on(schema.ClassBoolean).tests("booleanValue", func(args []schema.Value) bool { return args[0].Bool() }),

		number.is("byteValue", schema.TinyInt, wholePart(schema.TinyInt)),
		number.is("shortValue", schema.SmallInt, wholePart(schema.SmallInt)),
		number.is("intValue", schema.Int, wholePart(schema.Int)),
		number.is("longValue", schema.BigInt, wholePart(schema.BigInt)),
		number.is("floatValue", schema.Real, func(args []schema.Value) schema.Value { return schema.RealValue(float32(args[0].Float())) }),
		number.is("doubleValue", schema.Double, func(args []schema.Value) schema.Value { return schema.FloatValue(args[0].Float()) }),

		dates.tests("before", func(args []schema.Value) bool { return order(args) < 0 }),
		dates.tests("after", func(args []schema.Value) bool { return order(args) > 0 }),
		date.counts("getTime", func(args []schema.Value) int { return int(args[0].Time().UnixMilli()) }),
		date.counts("getNanos", func(args []schema.Value) int { return args[0].Time().Nanosecond() }),
	}
	for class := schema.ClassBoolean; class.IsOrdered(); class++ {
		all = append(all, on(class, class).counts("compareTo", order))
	}
	return all
}

// wholePart cuts off a number's fraction. It is UNDEFINED if the rest does not fit the kind.
func wholePart(kind schema.Kind) func(args []schema.Value) schema.Value {
	return func(args []schema.Value) schema.Value {
		exact, err := schema.Convert(args[0], schema.TypeOf(schema.Decimal))
		if err != nil {
			return schema.Value{}
		}
		whole, err := schema.Convert(schema.DecimalValue(exact.Decimal().Truncate(0)), schema.TypeOf(kind))
		if err != nil {
			return schema.Value{}
		}
		return whole
	}
}

// collectionMethods are those of lists and maps.
func collectionMethods() []method {
	list, object := on(schema.ClassList), on(schema.ClassObject)
	inList, inObject := on(schema.ClassList, anyClass), on(schema.ClassObject, anyClass)
	size := func(args []schema.Value) int { return sizeOf(args[0]) }
	isEmpty := func(args []schema.Value) bool { return sizeOf(args[0]) == 0 }
	get := func(args []schema.Value) schema.Value { return elementAt(&invocation{args: args}) }
	parts := func(part func(string, schema.Value) schema.Value) func([]schema.Value) schema.Value {
		return func(args []schema.Value) schema.Value { return listOfMembers(args[0], part) }
	}
	keys := parts(keyOfEntry)
	values := parts(func(_ string, member schema.Value) schema.Value { return member })
	return []method{
		list.counts("size", size), list.counts("length", size), object.counts("size", size),
		list.tests("isEmpty", isEmpty), object.tests("isEmpty", isEmpty),
		inList.is("get", schema.JSON, get), inObject.is("get", schema.JSON, get),
		inList.counts("indexOf", func(args []schema.Value) int { return positionIn(args[0], args[1]) }),
		inList.tests("contains", func(args []schema.Value) bool { return positionIn(args[0], args[1]) >= 0 }),
		on(schema.ClassList, schema.ClassList).tests("containsAll", func(args []schema.Value) bool {
			return every(slices.Collect(args[1].Elements()), func(wanted schema.Value) bool { return positionIn(args[0], wanted) >= 0 })
		}),
		inObject.tests("containsKey", func(args []schema.Value) bool { return !args[0].Member(args[1].String()).IsNull() }),
		inObject.tests("containsValue", func(args []schema.Value) bool { return positionIn(values(args), args[1]) >= 0 }),
		object.is("keySet", schema.JSON, keys), object.is("keys", schema.JSON, keys),
		object.is("values", schema.JSON, values), object.is("getValues", schema.JSON, values),
		object.is("entrySet", schema.JSON, parts(entryOf)), object.is("entries", schema.JSON, parts(entryOf)),
		object.is("getEntries", schema.JSON, parts(entryOf)),
	}
}

// sizeOf counts a list's elements or an object's members.
func sizeOf(collection schema.Value) (size int) {
	for range collection.Elements() {
		size++
	}
	for range collection.Members() {
		size++
	}
	return size
}

func positionIn(list, wanted schema.Value) int {
	return slices.IndexFunc(slices.Collect(list.Elements()), func(element schema.Value) bool {
		return schema.CompareDocuments(element, wanted) == 0
	})
}
