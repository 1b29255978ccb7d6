from django.db import models


class Named(models.Model):
    name = models.CharField(max_length=80)

    class Meta:
        abstract = True

    def __str__(self):
        return self.name


class Category(Named):
    slug = models.SlugField(unique=True)


class Product(Named):
    category = models.ForeignKey(Category, models.CASCADE)
    price = models.DecimalField(max_digits=8, decimal_places=2)
    description = models.TextField(blank=True)
    available = models.BooleanField(default=True)


class Customer(Named):
    email = models.EmailField(unique=True)
    favourites = models.ManyToManyField(Product, blank=True)


class Order(models.Model):
    customer = models.ForeignKey(Customer, models.CASCADE)
    placed = models.DateField()
    status = models.CharField(max_length=8, choices={"open": "Open", "shipped": "Shipped"}, default="open")


class OrderLine(models.Model):
    order = models.ForeignKey(Order, models.CASCADE)
    product = models.ForeignKey(Product, models.CASCADE)
    quantity = models.PositiveIntegerField(default=1)
