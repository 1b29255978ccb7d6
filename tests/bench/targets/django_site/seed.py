"""Fills the database when it is imported in a Django shell."""

import os
from datetime import date, timedelta

from django.contrib.auth.models import Group, Permission, User

from tests.bench.targets.django_site.models import Category, Customer, Order, Product

clerks = Group.objects.create(name="Clerks")
clerks.permissions.set(Permission.objects.filter(codename__startswith="view_"))
User.objects.create_user("packer", "packer@example.com", is_staff=True).groups.add(clerks)
User.objects.create_user(
    "alice", "alice@example.com", os.environ.get("BENCH_PASSWORD"), is_staff=True
).groups.add(clerks)

categories = [Category.objects.create(name=name, slug=name.lower()) for name in ("Nets", "Ropes", "Floats")]
for n in range(45):
    product = Product.objects.create(name=f"Product {n}", category=categories[n % 3], price=n + 1)
    customer = Customer.objects.create(name=f"Customer {n}", email=f"customer{n}@example.com")
    customer.favourites.add(product)
    order = Order.objects.create(customer=customer, placed=date(2024, 11, 1) + timedelta(days=3 * n))
    order.orderline_set.create(product=product, quantity=1 + n % 4)
