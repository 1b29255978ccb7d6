from django.contrib import admin

from .models import Category, Customer, Order, OrderLine, Product


@admin.register(Category)
class CategoryAdmin(admin.ModelAdmin):
    search_fields = ("name",)


@admin.register(Product)
class ProductAdmin(admin.ModelAdmin):
    list_display = ("name", "category", "price", "available")
    list_editable = ("price",)
    list_filter = ("available", "category")
    list_per_page = 20
    search_fields = ("name",)


@admin.register(Customer)
class CustomerAdmin(admin.ModelAdmin):
    list_display = ("name", "email")
    filter_horizontal = ("favourites",)
    ordering = ("name",)
    search_fields = ("name", "email")


class OrderLines(admin.TabularInline):
    model = OrderLine
    raw_id_fields = ("product",)
    extra = 1


@admin.register(Order)
class OrderAdmin(admin.ModelAdmin):
    list_display = ("id", "customer", "placed", "status")
    list_filter = ("status",)
    date_hierarchy = "placed"
    autocomplete_fields = ("customer",)
    inlines = (OrderLines,)
    actions = ("ship",)

    @admin.action(description="Mark selected orders as shipped")
    def ship(self, request, queryset):
        queryset.update(status="shipped")
